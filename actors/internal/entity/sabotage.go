package entity

import "slices"

// sabotage is a message that no actor expects.
type sabotage struct{}

// Paths lists the actors that are running.
func Paths(r *Runtime) (paths []string) {
	for path := range r.directory.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// Sabotage makes the actor at path panic, if there is one.
func Sabotage(r *Runtime, path string) { r.find(path).Tell(sabotage{}) }
