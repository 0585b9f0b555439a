package access

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"loupe/actors/internal/mask"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	longestPolicyText = 255
	mostPolicyItems   = 1000
)

var (
	categories = []string{"Address", "Credentials", "Email", "Financial", "Health", "Identity", "Name", "Phone", "PII"}
	impacts    = []string{"HIGH", "MEDIUM", "LOW"}

	datasetPattern = regexp.MustCompile(`^[a-zA-Z0-9._*-]+$`)
)

// tidyPolicy checks a policy, and returns it as it is to be stored. before may be nil.
func tidyPolicy(p event.DataPolicy, before *event.DataPolicy) (*event.DataPolicy, error) {
	if p.Datasets == nil && before != nil {
		p.Datasets = before.Datasets
	} else if len(p.Datasets) == 0 {
		p.Datasets = []string{message.Everything}
	}
	if len(p.Datasets) > mostPolicyItems || len(p.Fields) > mostPolicyItems {
		return nil, message.Invalid.Errorf("a data policy has at most %d datasets and as many fields", mostPolicyItems)
	}
	mode, err := mask.ParseMode(p.Obfuscation)
	p.Name, p.Category, p.Obfuscation = strings.TrimSpace(p.Name), strings.TrimSpace(p.Category), mode.String()
	p.Impact, p.Datasets, p.Fields = cmp.Or(strings.ToUpper(strings.TrimSpace(p.Impact)), impacts[0]), trimmedOnce(p.Datasets), trimmedOnce(p.Fields)
	switch {
	case p.Name == "":
		return nil, message.Invalid.Errorf("a data policy needs a name")
	case len(p.Fields) == 0:
		return nil, message.Invalid.Errorf("a data policy needs fields")
	case err != nil:
		return nil, err
	case !slices.Contains(impacts, p.Impact):
		return nil, message.Invalid.Errorf("unknown impactType %.40q; expected one of %s", p.Impact, strings.Join(impacts, ", "))
	}
	for _, text := range slices.Concat([]string{p.Name, p.Category}, p.Datasets, p.Fields) {
		if len(text) > longestPolicyText || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) || r == '\ufeff' }) {
			return nil, message.Invalid.Errorf("%.40q is longer than %d bytes, or holds an invisible character", text, longestPolicyText)
		}
	}
	for _, dataset := range p.Datasets {
		if !datasetPattern.MatchString(dataset) {
			return nil, message.Invalid.Errorf("the dataset %q can match no topic: give one topic's name, in which * is any text", dataset)
		}
	}
	for _, field := range p.Fields {
		if err := mask.CheckField(field); err != nil {
			return nil, err
		}
	}
	return &p, nil
}

func trimmedOnce(texts []string) (kept []string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
