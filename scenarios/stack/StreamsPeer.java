package loupe.stack;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Does with Kafka Streams what the scripts of package drill do with SQL. */
public final class StreamsPeer {
    // Jackson skips the fields that a record does not name.
    public record Priced(double amount) {}
    public record Stocked(String sku) {}
    public record Order(long id, String customer, String sku) {}
    public record Payment(long id, String sku) {}
    public record Entry(long n) {}
    public record Count(long n) {}
    public record Pair(long a, Long b) {}

    private static final ObjectMapper JSON = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    private static final Duration GRACE = Duration.ofHours(24);
    private static final byte[] NOTHING = new byte[0];

    private final StreamsBuilder builder = new StreamsBuilder();
    private final String inputs;
    private final KStream<String, byte[]> orders;
    private KGroupedStream<String, byte[]> bySku;

    private StreamsPeer(String inputs) {
        this.inputs = inputs;
        this.orders = builder.stream(inputs + "orders");
    }

    /** Takes the brokers, the application id, a state directory, the commit interval, two prefixes of topics, and modes. */
    public static void main(String[] args) {
        Properties config = new Properties();
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]);
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, args[1]);
        config.put(StreamsConfig.STATE_DIR_CONFIG, args[2]);
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, args[3]);
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        // The default of ten seconds is too short for a busy machine.
        config.put(StreamsConfig.producerPrefix("transaction.timeout.ms"), 120_000);

        StreamsPeer peer = new StreamsPeer(args[4]);
        for (int i = 6; i < args.length; i++) {
            peer.add(args[i], args[5] + args[i]);
        }
        KafkaStreams streams = new KafkaStreams(peer.builder.build(), config);
        streams.setStateListener((now, before) -> {
            if (now == KafkaStreams.State.ERROR) {
                Runtime.getRuntime().halt(1);
            }
        });
        streams.start();
    }

    private void add(String mode, String target) {
        switch (mode) {
            case "copy" -> orders.to(target);
            case "filter" -> {
                Function<byte[], Priced> priced = reader(Priced.class);
                orders.filter((key, value) -> priced.apply(value).amount() >= 900).to(target);
            }
            case "tumbling" -> countIn(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), GRACE), target);
            case "hopping" -> countIn(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(5), GRACE).advanceBy(Duration.ofMinutes(2)), target);
            case "session" -> write(bySku().windowedBy(SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(30), GRACE)).count(),
                    WindowedSerdes.sessionWindowedSerdeFrom(String.class), target);
            case "stream-table" -> read(orders, Order.class).selectKey((key, order) -> order.customer())
                    .leftJoin(builder.<String, byte[]>table(inputs + "customers").mapValues(reader(Entry.class)::apply),
                            (order, customer) -> bytes(new Pair(order.id(), customer == null ? null : customer.n())),
                            Joined.with(null, serde(Order.class), null))
                    .to(target);
            case "table-table" -> {
                Function<byte[], Entry> entry = reader(Entry.class);
                // A join needs equal partition counts, and Kafka Streams matches that of the other side.
                KTable<String, byte[]> limits = builder.<String, byte[]>stream(inputs + "limits").repartition(Repartitioned.as("limits")).toTable();
                builder.<String, byte[]>table(inputs + "balances")
                        .leftJoin(limits, (balance, limit) -> bytes(new Pair(entry.apply(balance).n(), limit == null ? null : entry.apply(limit).n())))
                        .toStream().to(target);
            }
            case "stream-stream" -> read(orders, Order.class).selectKey((key, order) -> order.sku())
                    .join(read(builder.stream(inputs + "payments"), Payment.class).selectKey((key, payment) -> payment.sku()),
                            (order, payment) -> bytes(new Pair(order.id(), payment.id())),
                            JoinWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(10), GRACE),
                            StreamJoined.with(null, serde(Order.class), serde(Payment.class)))
                    .to(target);
            default -> throw new IllegalArgumentException("no such mode: " + mode);
        }
    }

    /** A count needs only the key, so nothing else is shuffled, and the counts share one shuffle. */
    private KGroupedStream<String, byte[]> bySku() {
        if (bySku == null) {
            Function<byte[], Stocked> stocked = reader(Stocked.class);
            bySku = orders.map((key, value) -> KeyValue.pair(stocked.apply(value).sku(), NOTHING)).repartition().groupByKey();
        }
        return bySku;
    }

    private void countIn(TimeWindows windows, String target) {
        write(bySku().windowedBy(windows).count(), WindowedSerdes.timeWindowedSerdeFrom(String.class, windows.size()), target);
    }

    private static void write(KTable<Windowed<String>, Long> counts, Serde<Windowed<String>> keys, String target) {
        counts.toStream().mapValues(n -> n == null ? null : bytes(new Count(n))).to(target, Produced.keySerde(keys));
    }

    private static <T> KStream<String, T> read(KStream<String, byte[]> stream, Class<T> type) {
        Function<byte[], T> reader = reader(type);
        return stream.mapValues(value -> reader.apply(value));
    }

    private static <T> Serde<T> serde(Class<T> type) {
        Function<byte[], T> reader = reader(type);
        return Serdes.serdeFrom((topic, value) -> value == null ? null : bytes(value), (topic, data) -> reader.apply(data));
    }

    private static <T> Function<byte[], T> reader(Class<T> type) {
        ObjectReader reader = JSON.readerFor(type);
        return data -> {
            try {
                return data == null ? null : reader.readValue(data);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private static byte[] bytes(Object value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
