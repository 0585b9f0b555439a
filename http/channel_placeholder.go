package http

type channelShape struct{}

func channelsByID(*call) (map[string]channelShape, error) { return nil, nil }
