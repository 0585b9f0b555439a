package protobuf

import (
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func messagesOfEveryKind(t testing.TB) []Message {
	return []Message{
		withFields(t, `int32 a = 9; int64 b = 2; uint32 c = 3; uint64 d = 4; sint32 e = 5; sint64 f = 6; bool g = 7; E h = 8; M m = 1;`),
		withFields(t, `fixed32 a = 1; fixed64 b = 2; sfixed32 c = 3; sfixed64 d = 4; float e = 5; double f = 6; optional string g = 7; bytes h = 8;`),
		withFields(t, `repeated M a = 1; repeated sint32 b = 2; repeated float c = 3; repeated string d = 4; repeated E e = 5; map<int32, M> f = 6;`),
		withFields(t, `oneof x { M a = 1; string b = 2; int32 c = 3; } oneof y { bool d = 4; bytes e = 5; } optional int32 f = 6;`),
		withFields(t, `google.protobuf.Timestamp a = 1; google.type.Date b = 2; confluent.type.Decimal c = 3; google.protobuf.StringValue d = 4;
			repeated google.protobuf.Int64Value e = 5; google.protobuf.Value f = 6;`),
		first(t, `syntax = "proto2"; message M { optional M a = 1; required int32 b = 2; optional int32 f = 3 [default = 7]; optional string d = 4;
			repeated group G = 5 { optional int32 n = 1; } optional E e = 6; extensions 7 to 9; } enum E { A = 1; }`, nil),
		first(t, `edition = "2023"; message M { M a = 1 [features.message_encoding = DELIMITED]; int32 b = 2; M c = 3;
			string d = 4 [features.field_presence = IMPLICIT, features.utf8_validation = NONE]; }`, nil),
	}
}

// randomFields are well formed, but follow no schema.
func randomFields(random *rand.Rand, depth int) (data []byte) {
	for number, count := protowire.Number(1), random.IntN(4); count > 0; count-- {
		if random.IntN(4) > 0 {
			number = protowire.Number(1 + random.IntN(1+random.IntN(10)))
		}
		switch n, choice := random.Uint64()>>random.IntN(64), random.IntN(9); {
		case choice < 3 || depth == 0:
			data = protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), n)
		case choice == 3:
			data = protowire.AppendFixed32(protowire.AppendTag(data, number, protowire.Fixed32Type), uint32(n))
		case choice == 4:
			data = protowire.AppendFixed64(protowire.AppendTag(data, number, protowire.Fixed64Type), n)
		case choice == 5:
			data = protowire.AppendGroup(protowire.AppendTag(data, number, protowire.StartGroupType), number, randomFields(random, depth-1))
		default:
			data = protowire.AppendBytes(protowire.AppendTag(data, number, protowire.BytesType), randomFields(random, depth-1))
		}
	}
	return data
}

// checkDirect reports whether the direct way took the message.
func checkDirect(t *testing.T, m Message, data []byte) bool {
	d := m.decoder(nil, data)
	if !d.direct(m.layout, data, m.nesting, nil) {
		return false
	}
	if want, err := m.appendByLibrary(nil, data); err != nil || string(d.out) != string(want) {
		t.Fatalf("%q: got %s, and from the library %s, error %v", data, d.out, want, err)
	}
	return true
}

func TestDirectAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i, m := range messagesOfEveryKind(t) {
		taken := 0
		for range 5000 {
			m.nesting = 1 + random.IntN(nesting)
			if data := randomFields(random, 3); checkDirect(t, m, data) && len(data) > 0 {
				taken++
			}
		}
		if taken < 50 {
			t.Errorf("only %d messages of type %d were read directly", taken, i)
		}
	}
}

func FuzzDirect(f *testing.F) {
	messages, random := messagesOfEveryKind(f), rand.New(rand.NewPCG(7, 8))
	for i := range 4 * len(messages) {
		f.Add(uint8(i), randomFields(random, 3))
	}
	f.Fuzz(func(t *testing.T, i uint8, data []byte) { checkDirect(t, messages[int(i)%len(messages)], data) })
}
