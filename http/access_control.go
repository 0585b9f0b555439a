package http

func clusterAdminRoutes() []route { return nil }
