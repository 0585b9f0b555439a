package http

import (
	"encoding/json"
	"net/url"
	"testing"
)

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
