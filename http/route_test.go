package http

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func TestRouteWithoutAPermissionDoesNotStart(t *testing.T) {
	forgotten := route{method: http.MethodGet, path: "/api/forgotten", handler: handle(getHealth)}
	if _, err := newServer(Options{}, append(routes(), forgotten)); err == nil || !strings.Contains(err.Error(), forgotten.path) {
		t.Errorf("got %v", err)
	}
}

func TestEveryPathParameterIsBound(t *testing.T) {
	for _, r := range routes() {
		var bound []string
		for _, parameter := range describeRoute(r).Parameters {
			if parameter.In == "path" {
				bound = append(bound, ":"+parameter.Name)
			}
		}
		if want := pathParameter.FindAllString(r.path, -1); !reflect.DeepEqual(bound, want) {
			t.Errorf("%s %s binds %v", r.method, r.path, bound)
		}
	}
}

func FuzzBodyIsReadExactlyOrRefused(f *testing.F) {
	f.Add(`{"topicName":"a","partitions":"9007199254740993","configs":{"retention.ms":1e3,"x":true}}`)
	f.Add("\ufeff{\"configs\":[{\"key\":\"a\",\"value\":\"b\"}],\"partitions\":3.00}")
	f.Fuzz(func(t *testing.T, body string) {
		var in createTopicRequest
		if decodeBody([]byte(body), reflect.ValueOf(&in.Body).Elem()) != nil {
			return
		}
		again, err := json.Marshal(in.Body)
		var second createTopicRequest
		if err != nil || decodeBody(again, reflect.ValueOf(&second.Body).Elem()) != nil || !reflect.DeepEqual(in.Body.Partitions, second.Body.Partitions) {
			t.Fatalf("%q was accepted, but %q does not read the same", body, again)
		}
		if n := in.Body.Partitions; n != nil && !strings.Contains(strings.ReplaceAll(body, "\x00", ""), strings.TrimPrefix(strconv.FormatInt(int64(*n), 10), "-")) {
			t.Errorf("%q gave %d partitions", body, *n)
		}
	})
}
