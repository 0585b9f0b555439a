"""Writes and reads records with Confluent's own client and serialisers.

    peer.py BROKERS REGISTRY write CASE PREFIX_TOPIC HEADER_TOPIC [EMPTY_TOPIC ...]
    peer.py BROKERS REGISTRY read CASE TOPIC ...

write puts a case's records in two topics, with the schema's id in the prefix and in headers. The
other topics only get its schemas. read prints each topic's records as JSON.
"""

import importlib
import json
import sys
import tempfile
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import text_format, timestamp_pb2, wrappers_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import Message
from google.type import date_pb2
from grpc_tools import protoc

HERE = Path(__file__).parent
PATIENCE = 60  # seconds
LEAST, MOST = -(2**63), 2**63 - 1
TEXT = 'é "日本" \\ 😀\n'
KEYS = [{"region": "north", "id": LEAST}, {"region": "", "id": 2**53 + 1}, {"region": "süd", "id": MOST}]


def compile_proto(directory, *names):
    """Returns the module that protoc makes of each file, which may import the types that Confluent's client knows."""
    known = Path(generated, "known.binpb")
    descriptors = [module.DESCRIPTOR.serialized_pb for module in (date_pb2, decimal_pb2, timestamp_pb2, wrappers_pb2)]
    known.write_bytes(FileDescriptorSet(file=map(FileDescriptorProto.FromString, descriptors)).SerializeToString())
    if protoc.main(["protoc", f"-I{directory}", f"--descriptor_set_in={known}", f"--python_out={generated}", *[f"{n}.proto" for n in names]]):
        sys.exit("protoc refused the schema")
    importlib.invalidate_caches()
    for package in ("confluent", "confluent.type"):  # where generated code looks for them
        sys.modules[package] = sys.modules[f"confluent_kafka.schema_registry.{package}"]
    return [importlib.import_module(f"{name}_pb2") for name in names]


def reference(name, schema):
    registry.register_schema(name, schema)
    return SchemaReference(name, name, 1)


def avro_record(name, **fields):
    return json.dumps({"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]})


class Avro:
    def serializers(self, conf):
        def logical(kind, name, **more):
            return {"type": kind, "logicalType": name, **more}

        money = avro_record("common.Money", currency="string", amount=logical("bytes", "decimal", precision=30, scale=4))
        order = avro_record(
            "shop.Order",
            id="long",
            note=["null", "string"],
            either=["null", "long", "string"],
            total=["null", "common.Money"],
            rate=logical("fixed", "decimal", size=4, precision=6, scale=2) | {"name": "Rate"},
            placed=logical("long", "timestamp-millis"),
            seen=["null", logical("long", "timestamp-micros")],
            due=logical("int", "date"),
            trace=logical("string", "uuid"),
            blob="bytes",
            status={"type": "enum", "name": "Status", "symbols": ["NEW", "PAID"]},
            counts={"type": "map", "values": "long"},
            sizes={"type": "array", "items": "int"},
            ratio="double",
            gift="boolean",
        )
        key = Schema(avro_record("shop.OrderKey", region="string", id="long"), "AVRO")
        value = Schema(order, "AVRO", [reference("common.Money", Schema(money, "AVRO"))])
        return [AvroSerializer(registry, schema, conf=conf) for schema in (key, value)]

    def records(self):
        first = {
            "id": LEAST,
            "note": TEXT,
            "either": MOST,
            "total": {"currency": "NOK", "amount": Decimal("-12345678901234567890123456.7891")},
            "rate": Decimal("-0.01"),
            "placed": datetime(2025, 1, 31, 9, 30, 0, 123000, timezone.utc),
            "seen": datetime(1969, 12, 31, 23, 59, 59, 999999, timezone.utc),
            "due": date(1969, 7, 20),
            "trace": UUID("123e4567-e89b-12d3-a456-426614174000"),
            "blob": b"\x00\xff\xfe",
            "status": "PAID",
            "counts": {"a": 2**53 + 1, "é": -1},
            "sizes": [-(2**31), 2**31 - 1],
            "ratio": 0.1,
            "gift": True,
        }
        empty = {"note": None, "either": None, "total": None, "seen": None, "blob": b"", "status": "NEW", "counts": {}, "sizes": []}
        second = first | empty | {"id": MOST, "rate": Decimal("9999.99"), "ratio": float("-inf"), "gift": False}
        third = second | {"id": 0, "note": "", "either": "12", "total": {"currency": "", "amount": Decimal("1.2800")}, "ratio": 2.5}
        return zip(KEYS, [first, second, third])

    def deserializers(self):
        return [AvroDeserializer(registry)] * 2


class Protobuf:
    def __init__(self):
        _, self.keys, self.orders = compile_proto(HERE, "money", "order_key", "order")
        self.types = [self.keys.OrderKey, self.orders.Order]

    def serializers(self, conf):
        return [ProtobufSerializer(kind, registry, conf) for kind in self.types]

    def records(self):
        order = self.orders.Order
        first = order(
            id=LEAST,
            serial=2**64 - 1,
            note=TEXT,
            total={"currency": "NOK", "cents": LEAST},
            placed_at={"seconds": 1738315800, "nanos": 123456789},
            blob=b"\x00\xff\xfe",
            status="PAID",
            card="visa",
            sizes=[-(2**31), 2**31 - 1],
            parcels=[{"label": "a", "kg": 0.1}, {}],
            counts={"é": 0, "a": 2**64 - 1},
            ratio=0.1,
            gift={"value": True},
        )
        # What is present and zero must stay apart from what is absent.
        second = order(id=MOST, note="", total={}, placed_at={"seconds": -1, "nanos": 999000000}, status=7, voucher=0, gift={})
        return zip([self.keys.OrderKey(**key) for key in KEYS], [first, second, order()])

    def deserializers(self):
        return [ProtobufDeserializer(kind, schema_registry_client=registry) for kind in self.types]


class NestedProtobuf(Protobuf):
    def __init__(self):
        super().__init__()
        self.types = [self.orders.Shipment.Depot, self.orders.Shipment.Parcel]

    def records(self):
        depot, parcel = self.types
        return [(depot(code=2**32 - 1), parcel(label=TEXT, kg=1.5)), (depot(), parcel())]


class JSONSchema:
    def serializers(self, conf):
        def of(title, **properties):
            return json.dumps({"title": title, "type": "object", "properties": properties, "additionalProperties": False})

        text, whole = {"type": "string"}, {"type": "integer"}
        money = Schema(of("Money", currency=text, amount={"type": "number"}), "JSON")
        order = of("Order", id=whole, note={"type": ["string", "null"]}, total={"$ref": "money.json"}, sizes={"type": "array", "items": whole})
        schemas = Schema(of("OrderKey", region=text, id=whole), "JSON"), Schema(order, "JSON", [reference("money.json", money)])
        return [JSONSerializer(schema, registry, conf=conf) for schema in schemas]

    def records(self):
        first = {"id": LEAST, "note": TEXT, "total": {"currency": "NOK", "amount": 0.1}, "sizes": [2**53 + 1]}
        return zip(KEYS, [first, {"id": MOST, "note": None, "total": {}, "sizes": []}])

    def deserializers(self):
        return [JSONDeserializer(None, schema_registry_client=registry)] * 2


class UnknownProtobuf:
    """Reads messages whose types exist only in the registry."""

    def __init__(self):
        self.by_id = {}

    def deserializers(self):
        return [self.deserialize] * 2

    def deserialize(self, data, context):
        schema_id = int.from_bytes(data[1:5], "big")
        if data[5] != 0:
            sys.exit("the record does not name its schema's first message")
        if schema_id not in self.by_id:
            name = f"schema{schema_id}"
            Path(generated, f"{name}.proto").write_text(registry.get_schema(schema_id).schema_str)
            [module] = compile_proto(generated, name)
            self.by_id[schema_id] = ProtobufDeserializer(getattr(module, next(iter(module.DESCRIPTOR.message_types_by_name))))
        return self.by_id[schema_id](data, context)


def contexts(topic, headers):
    return [SerializationContext(topic, field, headers) for field in (MessageField.KEY, MessageField.VALUE)]


def serialized(case, topic, conf):
    serializers = case.serializers(conf)
    for record in case.records():
        headers = []
        key, value = [serialize(part, context) for serialize, part, context in zip(serializers, record, contexts(topic, headers))]
        yield {"topic": topic, "key": key, "value": value, "headers": headers}


def write(case, with_prefix, with_headers, *left_empty):
    # Serialising registers the schemas.
    records, *_ = [list(serialized(case, topic, {})) for topic in (with_prefix, with_headers, *left_empty)]
    # The in-memory registry tells a schema's GUID when it is looked up, but not when it is registered.
    registry.clear_caches()
    records += serialized(case, with_headers, {"schema.id.serializer": header_schema_id_serializer, "auto.register.schemas": False})

    producer = Producer({"bootstrap.servers": brokers, "partitioner": "murmur2", "enable.idempotence": True})
    outcomes = []
    for record in records:
        producer.produce(**record, on_delivery=lambda error, _: outcomes.append(error))
    if producer.flush(PATIENCE) or any(outcomes):
        sys.exit(f"some records were not written: {outcomes}")


def spell(value):
    """Python's own spelling, which shows every type and digit."""
    return text_format.MessageToString(value, as_one_line=True, as_utf8=True) if isinstance(value, Message) else repr(value)


def read(case, *topics):
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": "peer", "enable.auto.commit": False, "enable.partition.eof": True})
    unread = {(topic, p) for topic in topics for p in consumer.list_topics(topic, PATIENCE).topics[topic].partitions}
    consumer.assign([TopicPartition(topic, p, OFFSET_BEGINNING) for topic, p in unread])
    deserializers, found = case.deserializers(), {topic: [] for topic in topics}
    while unread:
        record = consumer.poll(PATIENCE)
        if record is None:
            sys.exit(f"gave up waiting for {unread}")
        elif record.error() is None:
            parts = zip(deserializers, (record.key(), record.value()), contexts(record.topic(), record.headers()))
            key, value = [spell(deserialize(data, context)) for deserialize, data, context in parts]
            found[record.topic()].append({"key": key, "value": value, "keyBytes": record.key().hex(), "partition": record.partition()})
        elif record.error().code() == KafkaError._PARTITION_EOF:
            unread.discard((record.topic(), record.partition()))
        else:
            raise KafkaException(record.error())
    consumer.close()
    json.dump({topic: sorted(records, key=lambda r: r["key"]) for topic, records in found.items()}, sys.stdout)


CASES = {"avro": Avro, "protobuf": Protobuf, "nested-protobuf": NestedProtobuf, "json-schema": JSONSchema, "unknown-protobuf": UnknownProtobuf}

brokers, url, command, case_name, *topic_names = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
with tempfile.TemporaryDirectory() as generated:
    sys.path.append(generated)
    {"write": write, "read": read}[command](CASES[case_name](), *topic_names)
