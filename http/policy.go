package http

func policyRoutes() []route { return nil }
