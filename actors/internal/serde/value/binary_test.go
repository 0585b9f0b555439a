package value

import "testing"

func TestStoredValuesComeBackAsTheyWere(t *testing.T) {
	values := []Value{
		{}, Null(), Bool(true), Bool(false), Int(0), Int(-1 << 63), Number("-0"), Number("1.50"), Number("1e400"),
		Number("18446744073709551616"), Divide(Int(7), Int(2)), Timestamp(-5), Text(""), Text("é\x00"),
		FromJSON(`"a\nb"`), FromJSON(`{"a":[1,{"b":null}]}`), FromJSON(`[]`),
	}
	var data []byte
	for _, v := range values {
		data = v.AppendStored(data)
	}
	for _, want := range values {
		got, rest, err := ReadStored(data)
		if data = rest; err != nil || got.Kind() != want.Kind() || got.Text() != want.Text() || Order(got, want) != 0 {
			t.Errorf("%s (kind %d) came back as %s (kind %d), %v", want.Text(), want.Kind(), got.Text(), got.Kind(), err)
		}
	}
	if len(data) != 0 {
		t.Errorf("%d bytes are left", len(data))
	}
}

func FuzzReadStored(f *testing.F) {
	f.Add(Text("abc").AppendStored(Int(300).AppendStored(nil)))
	f.Add([]byte{storedText, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, rest, err := ReadStored(data); err == nil && len(rest) >= len(data) {
			t.Errorf("a value took none of %x", data)
		}
	})
}
