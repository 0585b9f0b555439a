package replay

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loupe/journal/event"
)

const (
	longestPart = 200 // in characters
	mostFields  = 6
)

// A phrase has {placeholders}, and [parts] that are left out if one of theirs is empty. A
// placeholder is one of specials, or a gjson path into the event's data.
var (
	placeholder = regexp.MustCompile(`\{[^{}]+\}`)
	phrasePart  = regexp.MustCompile(`\[[^\[\]]+\]|[^\[\]]+`)
)

// Sentence says what an event records. It may quote what users typed, control characters included.
func Sentence(e event.Event) string {
	who := e.User
	switch {
	case who == event.Loupe && e.Type == event.Refused.Name: // a caller who was not logged in
		who = "someone"
	case who == event.Loupe:
		who = "Loupe"
	case who == event.External:
		who = "someone external"
	default:
		who = word(who)
	}
	phrase, _ := phraseFor(e.Type)
	var said strings.Builder
	said.WriteString(who + " ")
	for _, part := range phrasePart.FindAllString(phrase+remarks, -1) {
		complete := true
		filled := placeholder.ReplaceAllStringFunc(strings.Trim(part, "[]"), func(name string) string {
			text := fill(e, strings.Trim(name, "{}"))
			complete = complete && text != ""
			return text
		})
		if complete || part[0] != '[' {
			said.WriteString(filled)
		}
	}
	return said.String()
}

// phraseFor makes do with the type's own words for one that it does not know, as from a newer Loupe.
func phraseFor(eventType string) (phrase string, known bool) {
	_, fact, _ := strings.Cut(eventType, ".")
	phrase = cmp.Or(phrases[eventType], phrases["*."+fact])
	return cmp.Or(phrase, "recorded {type} on {stream}[: {changes}]"), phrase != ""
}

func fill(e event.Event, name string) string {
	data := gjson.ParseBytes(e.Data)
	switch name {
	case "type":
		return word(e.Type)
	case "stream":
		return word(e.Stream)
	case "name":
		return word(e.Name())
	case "claimed":
		if e.User != event.Loupe || e.Name() == "" {
			return ""
		}
		return word(e.Name())
	case "thing":
		return thingOf(e)
	case "topics":
		return some(e.Topics)
	case "action":
		return cmp.Or(actions[e.Kind()+"."+data.Get("action").Str], actions[data.Get("action").Str], spaced(data.Get("action").Str))
	case "settings":
		return some(Value(side(data).Get("[configs,limits]|0").Raw).Settings())
	case "condition":
		var rule event.Rule
		_ = json.Unmarshal([]byte(side(data).Raw), &rule) // then it has none
		return shorten(rule.Condition())
	case "changes":
		return changesOf(e, data)
	case "restarted":
		return map[bool]string{false: "restarted", true: "stopped"}[data.Get("stopped").Bool()]
	case "inferred":
		return map[bool]string{true: "inferred from a later look"}[data.Get("inferred").Bool()]
	}
	if noun, counted := strings.CutPrefix(name, "#"); counted { // as in #after.count record
		path, noun, _ := strings.Cut(noun, " ")
		return count(data.Get(path), noun)
	}
	if path, sided := strings.CutPrefix(name, "side."); sided {
		return brief(side(data).Get(path))
	}
	return brief(data.Get(name))
}

// side is whichever side of a request or a change describes the thing.
func side(data gjson.Result) gjson.Result {
	for _, name := range []string{"after", "intended"} {
		if data.Get(name).IsObject() {
			return data.Get(name)
		}
	}
	return data.Get("before")
}

func thingOf(e event.Event) string {
	sort, _, _ := strings.Cut(e.Stream, "/")
	var acl event.ACL
	switch {
	case sort == "acl" && json.Unmarshal([]byte(side(gjson.ParseBytes(e.Data)).Raw), &acl) == nil && acl.Principal != "":
		return "the ACL " + aclName(acl)
	case e.Name() == event.GlobalSubject && sort == "schema":
		return "the registry"
	}
	return cmp.Or(namedThings[e.Stream], cmp.Or(nouns[sort], word(sort))+" "+word(e.Name()))
}

// changesOf leaves out the references to secrets, and what only repeats the other fields.
func changesOf(e event.Event, data gjson.Result) string {
	var said []string
	if before, after := data.Get("before"), data.Get("after"); before.IsObject() && after.IsObject() {
		for _, f := range fields(Value(before.Raw), Value(after.Raw)) {
			if !slices.Contains([]string{"sealed", "changed", "changedSecrets", "topicId"}, f.Name) {
				part, rest, _ := strings.Cut(f.Name, ".")
				if rest != "" && slices.Contains([]string{"configs", "config", "limits", "properties"}, part) {
					f.Name = rest
				}
				said = append(said, shorten(f.String()))
			}
		}
		if replacesSecret(e) {
			said = append(said, "a new secret")
		}
	}
	return some(said)
}

func some(items []string) string {
	if len(items) <= mostFields {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:mostFields], ", ") + " and " + strconv.Itoa(len(items)-mostFields) + " more"
}

func count(n gjson.Result, noun string) string {
	if n.Type != gjson.Number {
		return ""
	} else if n.Raw != "1" {
		noun += "s"
	}
	return n.Raw + " " + noun
}

func brief(value gjson.Result) string {
	if value.IsArray() {
		var items []string
		for _, item := range value.Array() {
			items = append(items, brief(item))
		}
		return some(items)
	} else if value.Type == gjson.Number {
		return value.Raw
	}
	return shorten(strings.Join(strings.Fields(value.String()), " "))
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestPart {
		return string(runes[:longestPart]) + "…"
	}
	return text
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }
