package connect

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
	"loupe/journal/event"
)

type validation struct {
	Configs []struct {
		Definition definedKey
		Value      struct{ Errors []string }
	}
}

func (c *Cluster) validate(ctx context.Context, config Config) (validation, error) {
	body, _ := event.Marshal(config) // strings always encode
	path := []string{"connector-plugins", strings.TrimSpace(config[classKey]), "config", "validate"}
	return upstream.Decode[validation](c.read(ctx, upstream.Request{Method: http.MethodPut, Path: path, Body: body}))
}

// Validate returns the refusal that Connect would give a config, masked with secrets.
func (c *Cluster) Validate(ctx context.Context, config Config, secrets Secrets) error {
	result, err := c.validate(ctx, config)
	// Connect's validation fails with 500 for a class that the real call refuses with 400.
	if rejection, ok := errors.AsType[*message.Rejection](err); ok && strings.Contains(rejection.Reason, "Failed to find any class") {
		return message.Invalid.Errorf("the Connect cluster has no connector class %.200q; its connector-plugins route lists them", config[classKey])
	} else if err != nil {
		return secrets.inError(err)
	}
	var faults []string
	for _, key := range result.Configs {
		faults = append(faults, key.Value.Errors...)
	}
	if len(faults) == 0 {
		return nil
	}
	return message.Invalid.Errorf("Connector configuration is invalid and contains the following %d error(s):\n%s",
		len(faults), secrets.inText(strings.Join(faults, "\n")))
}
