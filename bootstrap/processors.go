package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

const stateDirName = "processors"

type processorsConfig struct {
	document.Place
	Mode       processorMode `short:""`
	StateDir   document.Path
	Kubernetes *kubernetesConfig
}

type processorMode string

func (m *processorMode) Set(text string) error {
	switch document.Plain(text) {
	case document.Plain(message.InProcess):
		*m = message.InProcess
	case document.Plain(message.Kubernetes):
		*m = message.Kubernetes
	case "connect":
		return errors.New("that mode needs Lenses' plug-in for Kafka Connect, which Loupe does not have; use IN_PROC, with 'loupe worker' for other machines, or KUBERNETES")
	default:
		return fmt.Errorf("must be %s or %s", message.InProcess, message.Kubernetes)
	}
	return nil
}

func (*processorMode) Type() string     { return message.InProcess + "|" + message.Kubernetes }
func (m *processorMode) String() string { return string(*m) }

func (c config) stateDir() string {
	return cmp.Or(string(c.Processors.StateDir), filepath.Join(string(c.DataDir), stateDirName))
}

func (c config) processors() (settings message.ProcessorSettings, err error) {
	settings = message.ProcessorSettings{Mode: cmp.Or(string(c.Processors.Mode), message.InProcess), StateDir: c.stateDir()}
	if c.Processors.Kubernetes != nil {
		settings.Kubernetes, err = c.Processors.Kubernetes.load(c.describedEnvironments())
	} else if settings.Mode == message.Kubernetes {
		err = c.Processors.Errorf("the mode %s needs processors.kubernetes in the file, with at least image and loupeUrl", message.Kubernetes)
	}
	return settings, err
}
