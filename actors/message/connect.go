package message

// ConnectSettings describes one Kafka Connect cluster.
type ConnectSettings struct {
	Name string
	RegistrySettings
}
