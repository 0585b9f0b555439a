package http

import "testing"

// The list of running queries is filtered by who asks. Asked for as nobody, the gauge was always zero.
func TestAScrapeCountsEverybodysQueries(t *testing.T) {
	if !queryCounter.In("default").CanSeeQuery("rita", "SELECT * FROM orders WHERE city = 'Oslo'", []string{"orders"}) {
		t.Error("another user's query would not be counted")
	}
}
