package event

// Channel is a place to which alerts are delivered.
type Channel struct {
	Name       string `json:"name"`
	Template   string `json:"template"`
	Connection string `json:"connection"`
}
