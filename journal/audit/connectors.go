package audit

import (
	"strconv"
	"strings"

	"loupe/journal/event"
)

// connectorContent puts config keys under "config.", since a plugin may call them anything.
func connectorContent(e event.Event, content map[string]string) error {
	change, err := event.UpdateConnector.Succeeded.Data(e)
	describeChange(content, flatConnector(change.Before), flatConnector(change.After), change.Inferred)
	content["cluster"], content["connector"] = event.ConnectorOf(e.Stream)
	content["event"] = strings.TrimPrefix(e.Type, "connector.")
	if change.After != nil && change.After.Task != nil {
		content["task"] = strconv.FormatInt(*change.After.Task, 10)
	}
	return err
}

// attemptContent describes a request, so that an attempt is audited whatever comes of it.
func attemptContent(e event.Event, content map[string]string) error {
	request, err := event.AutoRestart.Requested.Data(e)
	if err != nil {
		return err
	}
	content["cluster"], content["connector"] = event.ConnectorOf(e.Stream)
	content["event"], content["failed"] = strings.TrimPrefix(e.Type, "connector."), request.Intended.String()
	content["attempt"], content["attempts"] = strconv.FormatInt(request.Intended.Number, 10), strconv.FormatInt(request.Intended.Of, 10)
	return nil
}

func flatConnector(c *event.Connector) map[string]string {
	if c == nil {
		return nil
	}
	fields := withoutEmpty(map[string]string{"state": c.State, "changedSecrets": strings.Join(c.ChangedSecrets, ",")})
	for name, set := range map[string]bool{"includeTasks": c.IncludeTasks, "onlyFailed": c.OnlyFailed} {
		if set {
			fields[name] = "true"
		}
	}
	for key, value := range c.Config {
		fields["config."+key] = value
	}
	return fields
}
