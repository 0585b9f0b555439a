package http

func pollRoutes() []route { return nil }
