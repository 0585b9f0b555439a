package demo

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/bufbuild/protocompile"
	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Stored records carry these ids, and the user's own schemas follow the last, so they are fixed.
const (
	addressID = 1 + iota
	shipmentID
	stockMoveID
)

const (
	addressAvro = `{"type":"record","name":"Address","namespace":"shop","fields":[` +
		`{"name":"street","type":"string"},{"name":"city","type":"string"}]}`
	shipmentAvro = `{"type":"record","name":"Shipment","namespace":"shop","fields":[` +
		`{"name":"orderId","type":"string"},` +
		`{"name":"carrier","type":{"type":"enum","name":"Carrier","symbols":["POST","COURIER","LOCKER"]}},` +
		`{"name":"cost","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},` +
		`{"name":"trackingCode","type":["null","string"],"default":null},` +
		`{"name":"shippedAt","type":{"type":"long","logicalType":"timestamp-millis"}},` +
		`{"name":"address","type":"shop.Address"}]}`
	stockMoveProto = `syntax = "proto3";
package shop;

import "google/protobuf/timestamp.proto";

message StockMove {
  enum Reason {
    UNKNOWN = 0;
    SALE = 1;
    DELIVERY = 2;
    RETURN = 3;
  }
  message Place {
    string warehouse = 1;
    uint32 aisle = 2;
  }
  string sku = 1;
  sint32 quantity = 2;
  Reason reason = 3;
  Place place = 4;
  google.protobuf.Timestamp at = 5;
}
`
)

var schemas = []sr.SubjectSchema{
	{Subject: "shop.Address", Version: 1, ID: addressID, Schema: sr.Schema{Schema: addressAvro}},
	{Subject: "shipments-value", Version: 1, ID: shipmentID, Schema: sr.Schema{
		Schema: shipmentAvro, References: []sr.SchemaReference{{Name: "shop.Address", Subject: "shop.Address", Version: 1}},
	}},
	{Subject: "stock-value", Version: 1, ID: stockMoveID, Schema: sr.Schema{Schema: stockMoveProto, Type: sr.TypeProtobuf}},
}

// must is for what follows from the constants above.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// prefix is how Confluent's serializers name a record's schema.
func prefix(id uint32) []byte { return binary.BigEndian.AppendUint32([]byte{0}, id) }

var shipmentSchema = sync.OnceValue(func() *avro.Schema {
	var named avro.SchemaCache
	must(named.Parse(addressAvro))
	return must(named.Parse(shipmentAvro))
})

func shipment(at time.Time) (string, []byte) {
	id := orderID()
	_, city := customer()
	fields := map[string]any{
		"orderId": id, "carrier": pick("POST", "POST", "COURIER", "LOCKER"), "cost": money(290 + rand.N(1500)), "trackingCode": nil, "shippedAt": at,
		"address": map[string]any{"street": fmt.Sprintf("%d %s", 1+rand.N(120), pick("Mill Lane", "Harbour Road", "Market Square")), "city": city},
	}
	if rand.N(4) > 0 {
		fields["trackingCode"] = fmt.Sprintf("TR%09d", rand.N(1_000_000_000))
	}
	return id, must(shipmentSchema().AppendEncode(prefix(shipmentID), fields))
}

var stockMoveType = sync.OnceValue(func() protoreflect.MessageDescriptor {
	source := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"stock.proto": stockMoveProto})}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(source)}
	return must(compiler.Compile(context.Background(), "stock.proto"))[0].Messages().Get(0)
})

func stockMove(at time.Time) (string, []byte) {
	sku, reason, quantity := pick(products...).sku, pick("SALE", "SALE", "SALE", "DELIVERY", "RETURN"), 1+rand.N(3)
	quantity *= map[string]int{"SALE": -1, "DELIVERY": 24, "RETURN": 1}[reason]
	move := dynamicpb.NewMessage(stockMoveType())
	err := protojson.Unmarshal(fmt.Appendf(nil, `{"sku":%q,"quantity":%d,"reason":%q,"place":{"warehouse":%q,"aisle":%d},"at":%q}`,
		sku, quantity, reason, pick("Ghent", "Leeds"), 1+rand.N(40), stamp(at)), move)
	const firstMessage = 0 // of the file, as its indexes are written for short
	return sku, must(proto.MarshalOptions{}.MarshalAppend(append(prefix(stockMoveID), firstMessage), must(move, err)))
}
