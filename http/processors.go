package http

// The spec's routes for processors are guarded as its matrix says, and answer 501.
const noProcessors = "Loupe does not run SQL processors"

type processorPath struct {
	ID string `path:"id"`
}

type processorScale struct {
	processorPath
	Runners string `path:"runners"`
}
