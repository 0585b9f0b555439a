package message

// StreamSettings maps the names in the poll routes to topics: by resource, then by object.
type StreamSettings map[string]map[string]string
