package http

func socketRoutes() []route { return nil }
