package io.github.concurrencylimiter.integration;

import static io.github.concurrencylimiter.fixtures.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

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
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.util.backoff.FixedBackOff;
import reactor.core.publisher.Mono;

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

    private static final List<String> FILLED = List.of(
            "full",
            "redis",
            "batch",
            "transactions",
            "container",
            "future",
            "mono",
            "limited",
            "throws",
            "by-type",
            "restarted");
    private static final List<String> SCRIPTED =
            List.of("record-script", "batch-script", "own-handler", "own-async-handler");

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

        @ConcurrencyLimited(name = "two")
        public CompletableFuture<Void> later(String topic, String value) {
            return CompletableFuture.runAsync(() -> processed(topic).add(value));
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

        @KafkaListener(id = "future", topics = "future")
        CompletableFuture<Void> future(String value) {
            return work.later("future", value);
        }

        @KafkaListener(id = "mono", topics = "mono")
        Mono<Void> mono(String value) {
            return Mono.delay(Duration.ofMillis(1)).then(Mono.fromFuture(() -> work.later("mono", value)));
        }

        @KafkaListener(id = "limited", topics = "limited")
        @ConcurrencyLimited(name = "two")
        public CompletableFuture<Void> limited(String value) {
            return CompletableFuture.runAsync(() -> processed("limited").add(value));
        }

        @KafkaListener(id = "throws", topics = "throws")
        CompletableFuture<Void> rejectedBeforeItReturns(String value) {
            work.local("throws", value);
            return CompletableFuture.completedFuture(null);
        }

        @KafkaListener(id = "restarted", topics = "restarted")
        CompletableFuture<Void> restarted(String value) {
            return work.later("restarted", value);
        }

        @KafkaListener(id = "own-async-handler", topics = "own-async-handler", errorHandler = "listenersOwnHandler")
        CompletableFuture<Void> ownAsyncHandler(String value) {
            return work.later("own-async-handler", value);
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

    @KafkaListener(id = "by-type", topics = "by-type")
    static class ByType {
        private final Work work;

        ByType(Work work) {
            this.work = work;
        }

        @KafkaHandler
        CompletableFuture<Void> text(String value) {
            return work.later("by-type", value);
        }
    }

    static class OwnFactories {
        @Bean
        KafkaListenerErrorHandler listenersOwnHandler() {
            return (message, failure) -> processed("handled").add((String) message.getPayload());
        }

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
                ByType.class,
                OwnFactories.class);

        MessageListenerContainer restarted =
                application.bean(KafkaListenerEndpointRegistry.class).getListenerContainer("restarted");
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
            restarted.stop();
        }
        redis.start();
        // Longer than a pause, so that no retry of the first run is left.
        Instant quiet = Instant.now().plusSeconds(3);
        patiently(() -> assertThat(Instant.now()).isAfter(quiet));
        assertThat(processed("restarted")).isEmpty();
        restarted.start();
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
    @ValueSource(
            strings = {"full", "redis", "transactions", "container", "future", "mono", "limited", "throws", "by-type"})
    void everyRecordIsProcessedOnce(String topic) {
        patiently(() -> assertThat(processed(topic)).containsExactlyInAnyOrderElementsOf(everyRecord()));
    }

    /** The records before the rejected one may come again. */
    @Test
    void everyRecordOfABatchIsProcessed() {
        patiently(() -> assertThat(processed("batch")).containsAll(everyRecord()));
    }

    @Test
    void recordsThatAnAsyncListenerWasRetryingComeAgainAfterARestart() {
        patiently(() -> assertThat(processed("restarted")).containsAll(everyRecord()));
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

    @Test
    void applicationsOwnHandlerDecides() {
        patiently(() -> assertThat(processed("dead-letters")).hasSize(3));
        patiently(() -> assertThat(processed("handled")).hasSize(3));
    }
}
