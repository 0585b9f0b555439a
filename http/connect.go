package http

func connectRoutes() []route { return nil }
