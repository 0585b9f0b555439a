package runner

type Waits = waits

var UsualWaits = usualWaits

func (c Config) Waiting(w Waits) Config {
	c.waits = w
	return c
}
