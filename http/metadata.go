package http

func metadataRoutes() []route { return nil }
