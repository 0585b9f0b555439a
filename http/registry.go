package http

func registryRoutes() []route { return nil }
