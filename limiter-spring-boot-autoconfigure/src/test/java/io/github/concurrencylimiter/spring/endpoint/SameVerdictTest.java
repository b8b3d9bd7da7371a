package io.github.concurrencylimiter.spring.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.diagnostics.SettingOrigins;
import io.github.concurrencylimiter.spring.registry.ClusterStores;
import io.github.concurrencylimiter.spring.registry.ConfiguredLimiters;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.SettingsRefresh;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.SettingsReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.mock.env.MockEnvironment;

/** The builder, the YAML, a refresh and the endpoint accept and refuse the same values. */
class SameVerdictTest {

    /** What a limiter starts with and cannot change, in YAML and on a builder. */
    private static final Map<String, UnaryOperator<ConcurrencyLimiter.Builder>> KINDS = Map.of(
            "adaptive=false", builder -> builder,
            "adaptive=true", builder -> builder.adaptive(true),
            "adaptive=true min-concurrent=3", builder -> builder.adaptive(true).minConcurrent(3),
            "reserved-for-high=2", builder -> builder.reserve(Priority.HIGH, 2),
            "reserved-for-high=1 reserved-for-normal=2",
                    builder -> builder.reserve(Priority.HIGH, 1).reserve(Priority.NORMAL, 2),
            "max-concurrent-per-key=2", builder -> builder.maxConcurrentPerKey(2));

    private static final String KEY = "concurrency-limiter.instances.a.";

    private record Values(int max, int queue, Duration timeout, boolean observeOnly) {}

    private static final Values AT_START = new Values(9, 9, Duration.ofSeconds(9), false);

    static Stream<String> kinds() {
        return KINDS.keySet().stream().sorted();
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void allFourAgree(String kind) {
        List<Values> tried = new ArrayList<>();
        IntStream.rangeClosed(-1, 4).forEach(max -> tried.add(new Values(max, 1, Duration.ZERO, false)));
        tried.add(new Values(5, -1, Duration.ZERO, false));
        tried.add(new Values(5, 0, Duration.ofSeconds(-1), false));
        tried.add(new Values(5, 0, Duration.ofSeconds(1), true));
        Set<Boolean> verdicts = new HashSet<>();

        for (Values values : tried) {
            boolean accepted = accepts(() -> KINDS.get(kind)
                    .apply(ConcurrencyLimiter.builder("a"))
                    .maxConcurrent(values.max())
                    .queueSize(values.queue())
                    .queueTimeout(values.timeout())
                    .observeOnly(values.observeOnly())
                    .build());
            verdicts.add(accepted);

            assertThat(accepts(() -> new Application(kind, values)))
                    .as("YAML, %s", values)
                    .isEqualTo(accepted);
            assertThat(new Application(kind, AT_START).refresh(values))
                    .as("refresh, %s", values)
                    .isEqualTo(accepted ? values : AT_START);
            assertThat(new Application(kind, AT_START).post(values))
                    .as("endpoint, %s", values)
                    .isEqualTo(accepted ? values : AT_START);
        }
        assertThat(verdicts).hasSize(2);
    }

    private static boolean accepts(Runnable attempt) {
        try {
            attempt.run();
            return true;
        } catch (IllegalArgumentException | InvalidEndpointRequestException refused) {
            return false;
        }
    }

    /** The parts that the auto-configurations put together, as a context for each set of values would be slow. */
    private static final class Application {
        private final MockEnvironment environment = new MockEnvironment();
        private final LimiterCatalog catalog;
        private final SettingsRefresh refresh;

        Application(String kind, Values values) {
            Stream.of(kind.split(" "))
                    .map(each -> each.split("="))
                    .forEach(each -> environment.setProperty(KEY + each[0], each[1]));
            write(values);
            DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
            beans.registerSingleton("environment", environment);
            var properties = SettingsReader.read(beans, new SettingOrigins(ConcurrencyLimiterProperties.class));
            catalog = new LimiterCatalog(beans);
            ConfiguredLimiters.addTo(catalog, properties, beans.getBeanProvider(ClusterStores.class), beans);
            refresh = new SettingsRefresh(beans, catalog, properties);
        }

        Values refresh(Values values) {
            write(values);
            refresh.onApplicationEvent(new EnvironmentChangeEvent(Set.of()));
            return inForce();
        }

        Values post(Values values) {
            accepts(() -> new LimitersEndpoint(catalog)
                    .change(
                            new String[] {"a"},
                            "" + values.max(),
                            "" + values.queue(),
                            values.timeout().toString(),
                            "" + values.observeOnly(),
                            null,
                            null));
            return inForce();
        }

        private void write(Values values) {
            environment.setProperty(KEY + "max-concurrent", "" + values.max());
            environment.setProperty(KEY + "queue-size", "" + values.queue());
            environment.setProperty(KEY + "queue-timeout", values.timeout().toString());
            environment.setProperty(KEY + "observe-only", "" + values.observeOnly());
        }

        private Values inForce() {
            LimiterStats now = catalog.get("a").stats();
            return new Values(now.maxConcurrent(), now.queueSize(), now.queueTimeout(), now.observeOnly());
        }
    }
}
