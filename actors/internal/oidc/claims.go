package oidc

import (
	"encoding/json"
	"slices"
	"strings"

	"loupe/actors/message"
	"loupe/journal/event"
)

// claims is an ID token's payload, or the user info.
type claims map[string]json.RawMessage

// at follows a dotted path. A name may itself hold dots, as one that is a URL does.
func (c claims) at(path string) json.RawMessage {
	if value, ok := c[path]; ok {
		return value
	}
	for i, r := range path {
		var inner claims
		if r == '.' && json.Unmarshal(c[path[:i]], &inner) == nil {
			if value := inner.at(path[i+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

// texts reads a list, or one value. Numbers and booleans come as they are written.
func (c claims) texts(path string) (texts []string) {
	var items []json.RawMessage
	if value := c.at(path); json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil && len(item) > 0 && item[0] != '{' && item[0] != '[' {
			text = string(item)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c claims) text(path string) string {
	if texts := c.texts(path); len(texts) == 1 {
		return strings.TrimSpace(texts[0])
	}
	return ""
}

// personOf takes each claim from the first source that has it.
func personOf(s message.OIDCSettings, subject string, sources ...claims) (message.Person, error) {
	holder := func(path string) claims {
		if i := slices.IndexFunc(sources, func(c claims) bool { return c.at(path) != nil }); i >= 0 {
			return sources[i]
		}
		return nil
	}
	person := message.Person{Kind: event.SSOAccount, Subject: subject, Name: holder(s.NameClaim).text(s.NameClaim), Email: holder("email").text("email")}
	if person.Name == "" {
		return message.Person{}, message.Forbidden.Errorf("the provider sent no name in the claim %q (oidc.nameClaim, oidc.scopes)", s.NameClaim)
	}
	if slices.ContainsFunc(sources, func(c claims) bool { return strings.EqualFold(c.text("email_verified"), "false") }) {
		if strings.EqualFold(person.Name, person.Email) {
			return message.Person{}, message.Forbidden.Errorf("the provider has not verified the e-mail address that would be your name")
		}
		person.Email = ""
	}
	for _, theirs := range holder(s.GroupsClaim).texts(s.GroupsClaim) {
		person.Groups = append(person.Groups, s.Groups[theirs]...)
	}
	slices.Sort(person.Groups)
	person.Groups = slices.Compact(person.Groups)
	return person, nil
}
