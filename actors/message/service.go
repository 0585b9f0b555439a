package message

type toServices struct{}

func (toServices) To() Addressee { return Services }

// GetServices asks for the health of an environment's services, as last probed.
type GetServices struct {
	Call[*ServicesView]
	toServices
}

// ServicesView is the health of an environment's services.
type ServicesView struct{}

// ServiceNode is one host of a service.
type ServiceNode struct {
	Service string // the name of its cluster or connection
	Address string // without a login
	Problem string // empty if it is healthy
}
