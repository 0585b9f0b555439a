package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

// versionKey is a version as the files number it.
type versionKey struct {
	subject string
	number  document.Whole
}

// version is the import of one version. The registry numbers it anew, so references to it follow.
type version struct {
	schemaVersion
	history  *history
	previous *version
	all      map[versionKey]*version

	checking, checked, sent bool
	unseen                  bool           // the registry could not check it, for want of its references
	registered              document.Whole // its number in the registry, or 0 until that is known
}

// needs returns the versions in the files that must be registered first.
func (v *version) needs() (referred []*version) {
	for _, r := range v.References {
		if other := v.all[versionKey{r.Subject, r.Version}]; other != nil {
			referred = append(referred, other)
		}
	}
	return referred
}

func (v *version) afterNeeds(ctx context.Context, do func(*version, context.Context) error) error {
	for _, other := range append([]*version{v.previous}, v.needs()...) {
		if other == nil {
			continue
		} else if err := do(other, ctx); err != nil {
			return err
		}
	}
	return nil
}

func (v *version) request() request {
	references := slices.Clone(v.References)
	for i, r := range references {
		if other := v.all[versionKey{r.Subject, r.Version}]; other != nil {
			references[i].Version = other.registered
		}
	}
	return newRequest(http.MethodPost, route(versionsRoute, v.history.wanted.Subject), struct {
		SchemaType string          `json:"schemaType,omitempty"`
		Schema     string          `json:"schema"`
		References []reference     `json:"references,omitempty"`
		Metadata   json.RawMessage `json:"metadata,omitempty"`
		RuleSet    json.RawMessage `json:"ruleSet,omitempty"`
	}{v.SchemaType, v.Schema, references, json.RawMessage(v.Metadata), json.RawMessage(v.RuleSet)})
}

// check leaves its faults with the subject's step, and returns only what is fatal.
func (v *version) check(ctx context.Context) error {
	if v.checked {
		return nil
	}
	var err error
	if v.checking {
		err = errors.New("its references lead back to it")
	} else {
		v.checking = true
		if err = v.afterNeeds(ctx, (*version).check); err == nil {
			err = v.ask(ctx)
		}
	}
	v.checked = true
	if _, is := errors.AsType[fatal](err); is || err == nil {
		return err
	}
	v.history.fault = errors.Join(v.history.fault, v.Errorf("%s, version %d: %w", v.history.title, v.Version, err))
	return nil
}

func (v *version) ask(ctx context.Context) error {
	kind := document.Plain(v.SchemaType)
	if !slices.Contains([]string{"", "avro", "json", "jsonschema", "protobuf"}, kind) {
		return fmt.Errorf("schemaType is %q, and must be AVRO, PROTOBUF or JSON", v.SchemaType)
	} else if kind != "protobuf" && !json.Valid([]byte(v.Schema)) {
		return errors.New("the schema is not valid JSON; for Protobuf, give its schemaType")
	}
	if v.unseen = slices.ContainsFunc(v.needs(), func(other *version) bool { return other.registered == 0 }); v.unseen {
		return nil
	}
	verdict, err := v.history.rehearse(ctx, v.request())
	v.registered = document.Whole(verdict.Version)
	followsNew := v.previous != nil && v.previous.registered == 0
	switch {
	case v.registered != 0 && followsNew:
		return fmt.Errorf("the registry has it but not version %d, which would become the newest; take that one out of the file", v.previous.Version)
	case client.Status(err) == http.StatusConflict && (followsNew || v.history.forgiving()):
		return nil // it was held against a version that will no longer be the newest, or will be forced
	}
	return err
}

func (v *version) register(ctx context.Context) error {
	if v.registered != 0 || v.sent {
		return nil
	} else if err := v.afterNeeds(ctx, (*version).register); err != nil {
		return err
	}
	for _, other := range v.needs() {
		if err := other.learnNumber(ctx); err != nil {
			return err
		}
	}
	h, r := v.history, v.request()
	_, err := h.rehearse(ctx, r) // a refused registration would be journalled
	if client.Status(err) == http.StatusConflict && h.forgiving() {
		err = h.force(ctx, r)
	} else if err == nil {
		err = h.send(ctx, r)
	}
	if v.sent = true; err != nil {
		return fmt.Errorf("version %d of %q: %w", v.Version, h.wanted.Subject, err)
	}
	return nil
}

func (v *version) learnNumber(ctx context.Context) error {
	if v.registered != 0 {
		return nil
	}
	verdict, err := v.history.rehearse(ctx, v.request())
	if v.registered = document.Whole(verdict.Version); err == nil && v.registered == 0 {
		return fmt.Errorf("the registry took version %d of %q, but does not show it yet", v.Version, v.history.wanted.Subject)
	}
	return err
}
