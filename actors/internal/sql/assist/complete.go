package assist

import (
	"slices"
	"strings"

	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

const mostSuggestions = 200

var (
	statements = []string{"SELECT", "INSERT INTO", "CREATE TABLE", "DELETE FROM", "TRUNCATE TABLE", "SHOW", "DESCRIBE TABLE", "SET"}
	clauses    = []string{"JOIN", "LEFT JOIN", "ON", "WHERE", "GROUP BY", "HAVING", "ORDER BY", "LIMIT"}
	afterTopic = append([]string{"AS", "VALUES", "SELECT"}, clauses...)
	operators  = append([]string{
		"FROM", "AS", "AND", "OR", "NOT", "LIKE", "IN", "BETWEEN", "IS NULL", "IS NOT NULL", "ASC", "DESC", "WHEN", "THEN", "ELSE", "END",
	}, clauses...)
	operands = []string{"DISTINCT", "CASE", "NOT", "NULL", "TRUE", "FALSE"}
	metadata = []string{"_key", "_value", "_headers", "_meta.partition", "_meta.offset", "_meta.timestamp", "_meta.__keysize", "_meta.__valuesize"}
	// after holds the keywords that allow only a few others next.
	after = map[string][]string{
		";": statements, "SHOW": {"TABLES", "VIRTUAL TABLES", "FUNCTIONS"}, "VIRTUAL": {"TABLES"}, "GROUP": {"BY"}, "ORDER": {"BY"},
		"LEFT": {"JOIN"}, "INNER": {"JOIN"}, "INSERT": {"INTO"}, "DELETE": {"FROM"}, "CREATE": {"TABLE"}, "IS": {"NULL", "NOT NULL"},
		"AS": {}, "LIMIT": {}, "WINDOW": {"BY"}, "EVENTTIME": {"BY"}, "GRACE": {"BY"}, "STORE": {"KEY AS", "VALUE AS", "AS"},
	}
)

// complete suggests what may replace the word that ends at the caret, which is a byte offset.
func complete(text string, caret int, tokens []syntax.Token, catalog Catalog) (suggestions []message.Suggestion) {
	end := len(tokens)
	if i := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Start >= caret }); i >= 0 {
		end = i
	}
	// The word takes in a whole path, so that buyer.ci can become buyer.city.
	start, from := end, caret
	for start > 0 && tokens[start-1].End >= from && (tokens[start-1].Role != syntax.RoleSymbol || tokens[start-1].Text == ".") {
		start, from = start-1, tokens[start-1].Start
	}
	typed, previous := plain(text[from:caret]), syntax.Token{Role: syntax.RoleSymbol, Text: ";"}
	if start > 0 {
		previous = tokens[start-1]
	}
	offer := func(suffix string, words ...string) {
		for _, word := range words {
			if len(suggestions) < mostSuggestions && strings.HasPrefix(plain(word), typed) {
				suggestions = append(suggestions, message.Suggestion{Display: word, Text: word + suffix})
			}
		}
	}
	var keyword string
	if previous.Role == syntax.RoleKeyword || previous.Role == syntax.RoleSymbol {
		keyword = strings.ToUpper(previous.Text)
	}
	switch next, fixed := after[keyword]; {
	case fixed:
		offer("", next...)
	case keyword == "SET":
		offer("", slices.Compact(slices.Sorted(slices.Values(append(plan.OptionNames(), plan.ProcessorOptionNames()...))))...)
	case keyword == "BY" && start > 1 && plain(tokens[start-2].Text) == "window":
		offer("", "TUMBLE", "HOP", "SESSION")
	case slices.Contains([]string{"FROM", "JOIN", "INTO", "TABLE", "DESCRIBE", "TRUNCATE"}, keyword) && !isMode(tokens[:start]):
		for _, topic := range catalog.Topics() {
			offer("", syntax.QuoteTopic(topic))
		}
	case previous.Role == syntax.RoleTopic:
		offer("", afterTopic...)
		offer("", processorWords(tokens, "STORE KEY AS", "STORE VALUE AS")...)
	case keyword == "" || slices.Contains([]string{")", "]", "NULL", "END", "ASC", "DESC"}, keyword) || keyword == "*" && isStar(tokens[:start]):
		offer("", operators...)
		offer("", processorWords(tokens)...)
	default:
		offer("", fields(statementAround(tokens, start), typed, catalog)...)
		offer("", metadata...)
		offer("", operands...)
		if keyword == "SELECT" && slices.ContainsFunc(tokens[:start], beginsProcessor) {
			offer("", "STREAM", "TABLE")
		}
		for _, f := range function.All() {
			offer("(", f.Name)
		}
	}
	return suggestions
}

func beginsProcessor(t syntax.Token) bool {
	return t.Role == syntax.RoleKeyword && (plain(t.Text) == "insert" || plain(t.Text) == "with")
}

// processorWords gives a processor's clauses and more, in a script that may be one.
func processorWords(tokens []syntax.Token, more ...string) []string {
	if !slices.ContainsFunc(tokens, beginsProcessor) {
		return nil
	}
	return append(more, "RIGHT JOIN", "FULL JOIN", "WITHIN", "LATERAL", "EVENTTIME BY", "WINDOW BY", "GRACE BY")
}

// isMode reports whether the last token is the TABLE of SELECT TABLE.
func isMode(tokens []syntax.Token) bool {
	return len(tokens) > 1 && plain(tokens[len(tokens)-2].Text) == "select" && plain(tokens[len(tokens)-1].Text) == "table"
}

func plain(word string) string { return strings.ToLower(strings.ReplaceAll(word, "`", "")) }

// isStar tells the * of a select list, which is the last token, from a multiplication.
func isStar(tokens []syntax.Token) bool {
	return len(tokens) > 1 && slices.Contains([]string{"select", "distinct", ",", "."}, plain(tokens[len(tokens)-2].Text))
}

func statementAround(tokens []syntax.Token, at int) []syntax.Token {
	isEnd := func(t syntax.Token) bool { return t.Role == syntax.RoleSymbol && t.Text == ";" }
	start := at
	for start > 0 && !isEnd(tokens[start-1]) {
		start--
	}
	if length := slices.IndexFunc(tokens[start:], isEnd); length >= 0 {
		return tokens[start : start+length]
	}
	return tokens[start:]
}

// fields lists those of the topics in a statement. After a topic's alias and a dot, it lists only that topic's.
func fields(statement []syntax.Token, typed string, catalog Catalog) (paths []string) {
	const mostTopics = 3
	topics, seen := 0, make(map[string]bool)
	for i, t := range statement {
		if t.Role != syntax.RoleTopic || i == 0 || !slices.Contains([]string{"from", "join", "into"}, plain(statement[i-1].Text)) {
			continue
		} else if topics++; topics > mostTopics {
			break
		}
		prefix := ""
		names := statement[i:min(i+2, len(statement))] // the topic and its alias
		if len(names) == 2 && plain(names[1].Text) == "as" {
			names = statement[i:min(i+3, len(statement))]
		}
		for _, name := range names {
			if qualifier := syntax.Quote(name.Text) + "."; strings.HasPrefix(typed, plain(qualifier)) {
				prefix = qualifier
			}
		}
		formats := catalog.Formats(t.Text)
		add := func(part []string, fields []message.Field) {
			for _, field := range fields {
				path := slices.Concat(part, field.Path)
				for i := range path {
					path[i] = syntax.Quote(path[i])
				}
				if spelt := prefix + strings.Join(path, "."); len(field.Path) > 0 && !seen[spelt] {
					seen[spelt], paths = true, append(paths, spelt)
				}
			}
		}
		add(nil, formats.ValueFields)
		add([]string{"_key"}, formats.KeyFields)
	}
	return paths
}
