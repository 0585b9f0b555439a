package http

import (
	"encoding/json"
	"net/url"
	"testing"

	"loupe/actors/message"
)

func TestSchemaThatWasShownCanBeDeclaredAgain(t *testing.T) {
	for _, format := range []message.Format{
		{Type: "AVRO", Schema: `"string"`}, {Type: "PROTOBUF", Schema: "message M {}"}, {Type: "proto", Schema: "IgMKAU0="},
	} {
		if got := schemaText(*schemaIn(format)).of(format.Type); got != format {
			t.Errorf("%v came back as %v", format, got)
		}
	}
}

func FuzzSchemaArrivesWholeEscapedOrNot(f *testing.F) {
	for _, doc := range []string{"plain", "a&keyType=INT&valueSchema{", "100% + 1;", `"`} {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		encoded, _ := json.Marshal(doc)
		var unescaped string // Marshal hides & as \u0026
		if unescaped = `"` + doc + `"`; !json.Valid([]byte(unescaped)) {
			unescaped = string(encoded)
		}
		schema := `{"doc":` + unescaped + `}`
		for _, query := range []string{
			"keyType=AVRO&keySchema=" + schema + "&valueSchema" + schema,
			"valueSchema" + url.QueryEscape(schema) + "&keySchema=" + url.QueryEscape(schema) + "&keyType=AVRO",
		} {
			got, err := url.ParseQuery(escapeSchemas(query))
			if err != nil || len(got) != 3 || got.Get("keySchema") != schema || got.Get("valueSchema") != schema || got.Get("keyType") != "AVRO" {
				t.Errorf("%s gave %v, %v", query, got, err)
			}
		}
	})
}
