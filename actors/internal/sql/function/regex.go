package function

import (
	"regexp"
	"regexp/syntax"

	"loupe/actors/internal/serde/value"
	"loupe/actors/message"
)

var regexFunctions = []*Scalar{
	define("REGEXP(s, pattern)", "array", "The groups of the first match", withPattern(compileRegex, firstMatch), "REGEX"),
	define("REGEX_MATCHES(s, pattern)", "array", "The groups of each match", withPattern(compileRegex, allMatches)),
	define("REGEXP_LIKE(s, pattern)", "boolean", "Whether the pattern matches anywhere in s", withPattern(compileRegex, matches)),
}

// mostRegexSteps bounds a pattern once its counted repeats are written out, as compiling does.
const mostRegexSteps = 4096

func stepsOf(re *syntax.Regexp) int {
	steps := 1
	if re.Op == syntax.OpLiteral {
		steps = len(re.Rune)
	}
	for _, part := range re.Sub {
		steps += stepsOf(part) * max(1, re.Min, re.Max)
	}
	return steps
}

func compileRegex(pattern string) (*regexp.Regexp, error) {
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil && stepsOf(parsed) > mostRegexSteps {
		return nil, message.Invalid.Errorf("the pattern has more than %d parts, counting its repeats", mostRegexSteps)
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, message.Invalid.Errorf("%w", err)
	}
	return re, nil
}

func matches(_ Env, s value.Value, re *regexp.Regexp) (value.Value, error) {
	return value.Bool(re.MatchString(s.Text())), nil
}

func firstMatch(env Env, s value.Value, re *regexp.Regexp) (value.Value, error) {
	text := s.Text()
	return groups(env, text, re.FindStringSubmatchIndex(text))
}

func allMatches(env Env, s value.Value, re *regexp.Regexp) (value.Value, error) {
	// The positions of all matches are held at once: a slice each, with two for each group.
	most := int(env.MaxBytes / int64(24+16*(re.NumSubexp()+1)))
	text := s.Text()
	found := re.FindAllStringSubmatchIndex(text, most+1)
	if len(found) > most {
		return env.tooLarge()
	}
	all := newArray(env)
	for _, positions := range found {
		match, err := groups(env, text, positions)
		if err != nil || !all.add(match) {
			return env.tooLarge()
		}
	}
	return all.result()
}

// groups returns what each group captured, or the whole match if the pattern has no groups.
func groups(env Env, text string, positions []int) (value.Value, error) {
	if len(positions) > 2 {
		positions = positions[2:]
	}
	captured := newArray(env)
	for i := 0; i < len(positions); i += 2 {
		group := value.Null()
		if positions[i] >= 0 {
			group = value.Text(text[positions[i]:positions[i+1]])
		}
		captured.add(group)
	}
	return captured.result()
}
