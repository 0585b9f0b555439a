package message

// ServiceNode is one host of a service.
type ServiceNode struct {
	Service string // the name of its cluster or connection
	Address string // without a login
	Problem string // empty if it is healthy
}
