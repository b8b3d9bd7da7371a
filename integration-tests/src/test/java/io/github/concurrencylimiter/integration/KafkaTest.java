package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.fixtures.NeedsRedis;
import io.github.concurrencylimiter.fixtures.RedisServer;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Listeners that meet rejections, on a real broker. Back-offs take real time, so all topics are filled at once, their
 * limiters refuse for the same 15 seconds, and each test then looks at one topic.
 */
@NeedsRedis
@Tag("slow")
class KafkaTest {

    private static final Duration OUTAGE = Duration.ofSeconds(15);
    private static final int RECORDS = 120;
    private static final int PARTITIONS = 6;
    private static final int SPRINGS_ATTEMPTS = 10;

    private static final List<String> FILLED = List.of("full", "redis", "batch", "transactions", "container");
    private static final List<String> SCRIPTED = List.of("record-script", "batch-script", "own-handler");

    private static final Map<String, Queue<String>> PROCESSED = new ConcurrentHashMap<>();
    private static final Map<String, AtomicInteger> FAILURES = new ConcurrentHashMap<>();

    private static EmbeddedKafkaBroker broker;
    private static RedisServer redis;
    private static Application application;
    private static DefaultKafkaProducerFactory<Object, Object> transactionalProducers;

    static class Work {
        @ConcurrencyLimited(name = "two")
        public void local(String topic, String value) {
            processed(topic).add(value);
        }

        @ConcurrencyLimited(name = "shared")
        public void shared(String value) {
            processed("redis").add(value);
        }
    }

    static class Listeners {
        private final Work work;
        private final Map<String, AtomicInteger> attempts = new ConcurrentHashMap<>();

        Listeners(Work work) {
            this.work = work;
        }

        @KafkaListener(id = "full", topics = "full", concurrency = "6")
        void full(String value) {
            work.local("full", value);
        }

        @KafkaListener(id = "redis", topics = "redis", concurrency = "6")
        void redis(String value) {
            work.shared(value);
        }

        @KafkaListener(id = "batch", topics = "batch", batch = "true", containerFactory = "plain")
        void batch(List<String> values) {
            values.forEach(value -> work.local("batch", value));
        }

        @KafkaListener(id = "transactions", topics = "transactions", containerFactory = "transactional")
        void inTransaction(String value) {
            work.local("transactions", value);
        }

        @KafkaListener(id = "record-script", topics = "record-script")
        void scripted(ConsumerRecord<String, String> record) {
            follow(record.topic(), record.value());
        }

        @KafkaListener(id = "batch-script", topics = "batch-script", batch = "true", properties = "max.poll.records=1")
        void scriptedBatch(List<String> values) {
            follow("batch-script", values.get(0));
        }

        @KafkaListener(id = "own-handler", topics = "own-handler", containerFactory = "ownHandler")
        void ownHandler(String value) {
            throw new CallRejectedException(Rejection.of("two", Rejection.Reason.FULL));
        }

        /** A letter for each attempt, and the last repeats: f fails, r is rejected, s succeeds. All wrap alike. */
        private void follow(String topic, String script) {
            int attempt = counter(attempts, topic + script).getAndIncrement();
            switch (script.charAt(Math.min(attempt, script.length() - 1))) {
                case 'f' -> {
                    counter(FAILURES, topic + script).incrementAndGet();
                    throw new IllegalStateException("Could not work", new IOException());
                }
                case 'r' ->
                    throw new IllegalStateException(
                            "Could not work", new CallRejectedException(Rejection.of("two", Rejection.Reason.FULL)));
                default -> processed(topic).add(script);
            }
        }
    }

    static class OwnFactories {
        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> plain(ConsumerFactory<Object, Object> consumers) {
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
                    new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            return factory;
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> transactional(
                ConsumerFactory<Object, Object> consumers, ProducerFactory<Object, Object> plain) {
            DefaultKafkaProducerFactory<Object, Object> producers =
                    new DefaultKafkaProducerFactory<>(plain.getConfigurationProperties());
            producers.setTransactionIdPrefix("tx-");
            transactionalProducers = producers;
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory = plain(consumers);
            factory.getContainerProperties().setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers));
            return factory;
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> ownHandler(ConsumerFactory<Object, Object> consumers) {
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory = plain(consumers);
            factory.setCommonErrorHandler(new DefaultErrorHandler(
                    (record, failure) -> processed("dead-letters").add((String) record.value()),
                    new FixedBackOff(0, 0)));
            return factory;
        }

        @Bean
        ConcurrentMessageListenerContainer<Object, Object> container(
                ConsumerFactory<Object, Object> consumers, Work work) {
            ContainerProperties properties = new ContainerProperties("container");
            properties.setGroupId("container");
            properties.setMessageListener(
                    (MessageListener<Object, Object>) record -> work.local("container", (String) record.value()));
            return new ConcurrentMessageListenerContainer<>(consumers, properties);
        }
    }

    private static Queue<String> processed(String topic) {
        return PROCESSED.computeIfAbsent(topic, unused -> new ConcurrentLinkedQueue<>());
    }

    private static AtomicInteger counter(Map<String, AtomicInteger> counters, String name) {
        return counters.computeIfAbsent(name, unused -> new AtomicInteger());
    }

    private static void patiently(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(90)).untilAsserted(assertion);
    }

    @BeforeAll
    static void refuseForAWhile(@TempDir Path directory) throws IOException {
        redis = new RedisServer(directory).start();
        broker = new EmbeddedKafkaKraftBroker(1, PARTITIONS, FILLED.toArray(String[]::new))
                .brokerProperties(Map.of(
                        "offsets.topic.num.partitions", "1",
                        "group.initial.rebalance.delay.ms", "0",
                        "transaction.state.log.num.partitions", "1",
                        "transaction.state.log.replication.factor", "1",
                        "transaction.state.log.min.isr", "1"));
        broker.afterPropertiesSet();
        broker.addTopics(SCRIPTED.toArray(String[]::new));
        application = Application.start(
                """
                test.uses=kafka
                logging.level.org.apache.kafka=warn
                logging.level.kafka=warn
                logging.level.state.change=warn
                spring.kafka.bootstrap-servers=%s
                spring.kafka.consumer.auto-offset-reset=earliest
                spring.kafka.consumer.fetch-max-wait=50ms
                spring.kafka.consumer.heartbeat-interval=200ms
                concurrency-limiter.redis.url=%s
                concurrency-limiter.instances.two.max-concurrent=2
                concurrency-limiter.instances.shared.max-concurrent=2
                concurrency-limiter.instances.shared.scope=cluster
                """.formatted(broker.getBrokersAsString(), redis.url()),
                Work.class,
                Listeners.class,
                OwnFactories.class);

        ConcurrencyLimiter two = application.limiter("two");
        try (Permit first = two.acquire();
                Permit second = two.acquire()) {
            redis.close();
            for (int i = 0; i < RECORDS; i++) {
                for (String topic : FILLED) {
                    send(topic, i % PARTITIONS, Integer.toString(i));
                }
            }
            for (String topic : SCRIPTED) {
                List.of("fffffffffrrrs", "rrf", "s").forEach(script -> send(topic, 0, script));
            }
            patiently(() -> assertThat(application.limiter("shared").stats().rejected(Rejection.Reason.UNAVAILABLE))
                    .isPositive());
            Instant end = Instant.now().plus(OUTAGE);
            patiently(() -> assertThat(Instant.now()).isAfter(end));
            assertThat(processed("full")).isEmpty();
            assertThat(processed("redis")).isEmpty();
        }
        redis.start();
    }

    @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"}) // A record that is not sent fails its test.
    private static void send(String topic, int partition, String value) {
        application.bean(KafkaTemplate.class).send(topic, partition, null, value);
    }

    @AfterAll
    static void stop() {
        try {
            application.close();
            transactionalProducers.destroy();
        } finally {
            broker.destroy();
            redis.close();
        }
    }

    private static List<String> everyRecord() {
        return IntStream.range(0, RECORDS).mapToObj(Integer::toString).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"full", "redis", "transactions", "container"})
    void everyRecordIsProcessedOnce(String topic) {
        patiently(() -> assertThat(processed(topic)).containsExactlyInAnyOrderElementsOf(everyRecord()));
    }

    /** The records before the rejected one may come again. */
    @Test
    void everyRecordOfABatchIsProcessed() {
        patiently(() -> assertThat(processed("batch")).containsAll(everyRecord()));
    }

    @Test
    void rejectedConsumersBackOff() {
        // Each of 6 consumers pauses up to 2 s, and starts from 50 ms for another record. With no pause it is
        // thousands.
        assertThat(application.limiter("shared").stats().rejected(Rejection.Reason.UNAVAILABLE))
                .isBetween(1L, 1_000L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"record-script", "batch-script"})
    void rejectionsUseUpNoAttemptsAndOtherFailuresStillDo(String topic) {
        patiently(() -> assertThat(processed(topic)).contains("s"));

        assertThat(processed(topic)).containsExactly("fffffffffrrrs", "s");
        assertThat(FAILURES.get(topic + "rrf")).hasValue(SPRINGS_ATTEMPTS);
    }

    static class AsyncListener {
        @KafkaListener(topics = "full")
        @ConcurrencyLimited(name = "two")
        public CompletableFuture<Void> onRecord(String value) {
            return CompletableFuture.completedFuture(null);
        }
    }

    @Test
    void limitedListenerWhoseFailureSpringWouldCommitStopsTheStart() {
        assertThatThrownBy(() ->
                        Application.start("concurrency-limiter.instances.two.max-concurrent=2", AsyncListener.class))
                .hasStackTraceContaining("AsyncListener.onRecord(String) is a @KafkaListener whose result comes later");
    }

    @Test
    void applicationsOwnHandlerDecides() {
        patiently(() -> assertThat(processed("dead-letters")).hasSize(3));
    }
}
