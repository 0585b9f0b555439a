package transfer

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"loupe/bootstrap/document"
)

// purpose tells the two kinds of channel apart. It is a type, since a file's resource must know its own title.
type purpose interface{ word() string }

type (
	forAlerts struct{}
	forAudit  struct{}
)

func (forAlerts) word() string { return "alert" }
func (forAudit) word() string  { return "audit" }

func wordOf[P purpose]() string {
	var p P
	return p.word()
}

func channelsRoute[P purpose]() string { return "/api/v1/" + wordOf[P]() + "/channels" }

type channel[P purpose] struct {
	document.Place
	Name           string     `json:"name" required:""`
	ConnectionName string     `json:"connectionName" required:""`
	TemplateName   string     `json:"templateName,omitempty"`
	Properties     properties `json:"properties,omitempty"`

	id     string
	stored properties // with the secrets, if the user may read them
}

func (c channel[P]) title() string  { return fmt.Sprintf("%s channel %q", wordOf[P](), folded(c.Name)) }
func (c channel[P]) file() []string { return []string{c.Name} }

// owner names the variables of its secrets, which must differ from those of a namesake of the other kind.
func (c channel[P]) owner() string {
	return strings.TrimPrefix(wordOf[P]()+" channel ", "alert ") + c.Name
}

func listChannels[P purpose](ctx context.Context, s *server) (channels []channel[P], _ error) {
	page, err := getIfKnown[struct {
		Values []struct {
			ID, Name, ConnectionName, TemplateName string
			Properties, Secrets                    []listedProperty
		}
	}](ctx, s, channelsRoute[P](), wordOf[P]()+" channels")
	for _, l := range page.Values {
		if l.Secrets == nil {
			return nil, fmt.Errorf("the server does not say which properties of %q are secret; upgrade it to this command's version", l.Name)
		}
		channels = append(channels, channel[P]{
			Name: l.Name, ConnectionName: l.ConnectionName, TemplateName: l.TemplateName,
			Properties: propertiesOf(slices.Concat(l.Properties, l.Secrets)...), id: l.ID, stored: propertiesOf(l.Properties...),
		})
	}
	return channels, err
}

// planAlertChannel notes a channel that is yet to be made, since a rule may name it.
func planAlertChannel(ctx context.Context, st *step, wanted channel[forAlerts], current *channel[forAlerts]) error {
	st.plannedChannels[folded(wanted.Name)] = current == nil
	return planChannel(ctx, st, wanted, current)
}

func planChannel[P purpose](ctx context.Context, st *step, wanted channel[P], current *channel[P]) (err error) {
	old := cmp.Or(current, new(channel[P]))
	if wanted.Properties, err = wanted.Properties.filled(st, old.Properties, old.stored); err != nil {
		return err
	}
	method, path := http.MethodPost, channelsRoute[P]()
	if current != nil {
		method, path = http.MethodPut, route(path+"/%s", current.id)
	}
	v, err := st.rehearse(ctx, newRequest(method, path, struct {
		channel[P]
		Assuming *connectionBody `json:"assuming,omitempty"`
	}{wanted, st.plannedConnections[folded(wanted.ConnectionName)]}))
	if v.Changes {
		st.add(newRequest(method, path, wanted), v.Keys...)
	}
	return err
}
