package message

// Page selects part of a list. The zero Page is all of it.
type Page struct {
	Number int // from 1
	Size   int
	// Lead is how many items from before the page come with it, for merging with another list.
	Lead int
}

// Paged is part of a list.
type Paged[T any] struct {
	Items []T
	Total int
}

// Cut returns the part of all that a page selects.
func Cut[T any](all []T, page Page) Paged[T] {
	if page.Size <= 0 {
		return Paged[T]{Items: all, Total: len(all)}
	}
	// Clamped first, so that the product cannot overflow.
	size := min(page.Size, len(all))
	from := min(min(max(page.Number, 1)-1, len(all))*size, len(all))
	return Paged[T]{Items: all[max(from-page.Lead, 0):min(from+size, len(all))], Total: len(all)}
}
