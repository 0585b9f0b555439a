package http

func offsetRoutes() []route { return nil }
