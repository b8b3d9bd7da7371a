package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.Sources.read;
import static io.github.concurrencylimiter.spring.settings.Sources.under;
import static io.github.concurrencylimiter.spring.settings.Sources.variables;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Route;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.core.env.PropertySource;

/** What applications really write, and the strict checks must let through. */
class ValidSetUpsTest {

    @Test
    void noSettingsAtAll() {
        ConcurrencyLimiterProperties read = read();

        assertThat(read.enabled()).isTrue();
        assertThat(read.instances()).isEmpty();
        assertThat(read.web().retryAfter()).hasSeconds(1);
    }

    @Test
    void emptyGroups() {
        assertThat(read(under("defaults:\ninstances: {}\nexecutors:\npointcuts: []\nweb: { routes: [] }\nredis:")))
                .isEqualTo(read());
    }

    @Test
    void defaultsAreInheritedOneByOneAndZeroOverrides() {
        Instance orders = orders(under("""
                defaults: { max-concurrent: 5, queue-size: 7, queue-timeout: 3s }
                instances: { orders: { queue-size: 0 } }
                """));

        assertThat(orders.maxConcurrent()).isEqualTo(5);
        assertThat(orders.queueSize()).isZero();
        assertThat(orders.queueTimeout()).hasSeconds(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders:", "orders: ~", "orders: {}", "orders: { max-concurrent: }"})
    void emptyEntryInheritsTheDefaults(String entry) {
        assumeFalse(
                entry.endsWith("{}") && SpringBootVersion.getVersion().startsWith("3."), "Boot 3's loader drops it");
        assertThat(orders(under("defaults: { max-concurrent: 5 }\ninstances:\n  " + entry))
                        .maxConcurrent())
                .isEqualTo(5);
    }

    @Test
    void defaultsThatCannotActOnAnInstanceArePassedOver() {
        Map<String, Instance> instances = read(under("""
                        defaults:
                          { adaptive: true, min-concurrent: 10, queue-timeout: 1s, queue-size-per-key: 1, outage-max-concurrent: 2 }
                        instances:
                          small: { max-concurrent: 4 }
                          fixed: { max-concurrent: 4, adaptive: false }
                          closed: { max-concurrent: 0 }
                          shared: { max-concurrent: 4, scope: cluster }
                        """)).instances();

        assertThat(instances.values()).extracting(Instance::adaptive).containsExactly(true, false, false, false);
        assertThat(instances.values()).extracting(Instance::minConcurrent).containsExactly(4, null, null, null);
        assertThat(instances.values()).extracting(Instance::outageMaxConcurrent).containsExactly(null, null, null, 2);
        assertThat(instances.values()).extracting(Instance::queueSizePerKey).containsOnlyNulls();
    }

    @Test
    void profileSwitchesFeaturesOffAndLeavesTheirSettingsBehind() {
        ConcurrencyLimiterProperties read = read(under("""
                        instances:
                          orders: { max-concurrent: 8, queue-size: 8, queue-timeout: 5s, adaptive: true, min-concurrent: 4 }
                          partner: { max-concurrent: 5, scope: cluster, outage-max-concurrent: 1 }
                          reports: { max-concurrent: 5, queue-size: 5, max-concurrent-per-key: 1, queue-size-per-key: 1 }
                        executors:
                          mail: { max-concurrent: 1, saturation-policy: block, block-timeout: 1s }
                        redis: { url: "${REDIS_URL}" }
                        """), under("""
                        instances:
                          orders: { max-concurrent: 1, queue-size: 0, adaptive: false }
                          partner: { scope: local }
                          reports: { max-concurrent-per-key: }
                        executors:
                          mail: { saturation-policy: abort }
                        """));

        assertThat(read.instances().get("orders").minConcurrent()).isNull();
        assertThat(read.instances().get("partner").scope()).isEqualTo(Scope.LOCAL);
        assertThat(read.instances().get("partner").outageMaxConcurrent()).isNull();
        assertThat(read.instances().get("reports").maxConcurrentPerKey()).isNull();
        assertThat(read.instances().get("reports").queueSizePerKey()).isNull();
        assertThat(read.executors().get("mail"))
                .isEqualTo(new Executor(1, 0, SaturationPolicy.ABORT, null, null, null));
    }

    @Test
    void ownWordOnTrackingBeatsTheDefault() {
        assertThat(
                        orders(
                                under(
                                        "{ defaults: { warn-if-held-for: 1m }, instances: { orders: { max-concurrent: 1, track-holders: false } } }")))
                .extracting(Instance::trackHolders, Instance::warnIfHeldFor)
                .containsExactly(false, null);
        assertThat(
                        orders(
                                under(
                                        "{ defaults: { track-holders: false }, instances: { orders: { max-concurrent: 1, warn-if-held-for: 1m } } }")))
                .extracting(Instance::trackHolders, Instance::warnIfHeldFor)
                .containsExactly(null, Duration.ofMinutes(1));
    }

    @Test
    void blankValueGivesWayToTheSettingsDefault() {
        ConcurrencyLimiterProperties read = read(under("""
                enabled: "${UNSET:}"
                executors: { mail: { max-concurrent: 1, queue-size: "" } }
                web: { routes: [{ path: /a, limiter: a, methods: "${UNSET:}", key: " " }] }
                """));

        assertThat(read.enabled()).isTrue();
        assertThat(read.executors().get("mail").queueSize()).isZero();
        assertThat(read.web().routes().get(0).methods()).isEmpty();
        assertThat(read.web().routes().get(0).key()).isNull();
    }

    @Test
    void blanksMayPartTheThousands() {
        assertThat(orders(under("instances: { orders: { max-concurrent: 1 000, queue-size: 12 000 000 } }")))
                .extracting(Instance::maxConcurrent, Instance::queueSize)
                .containsExactly(1_000, 12_000_000);
    }

    @Test
    void placeholderChoosesThePolicy() {
        PropertySource<?> file = under(
                "executors: { mail: { max-concurrent: 1, saturation-policy: '${POLICY:abort}', block-timeout: 1s } }");

        assertThat(read(file).executors().get("mail").blockTimeout()).isNull();
        assertThat(read(file, variables("POLICY=block")).executors().get("mail").blockTimeout())
                .hasSeconds(1);
    }

    @Test
    void overriddenValueIsNotLookedAt() {
        assertThat(orders(
                                under("instances: { orders: { max-concurrent: '${SET_IN_PRODUCTION}' } }"),
                                under("instances: { orders: { max-concurrent: 2 } }"))
                        .maxConcurrent())
                .isEqualTo(2);
    }

    @Test
    void placeholderMayReferToAKeyUnderThePrefix() {
        Instance orders = orders(under("""
                        pool-size: 6
                        instances:
                          orders:
                            max-concurrent: ${concurrency-limiter.pool-size}
                            queue-size: ${CONCURRENCY_LIMITER_INSTANCES_ORDERS_QUEUE:1}
                        """), variables("CONCURRENCY_LIMITER_INSTANCES_ORDERS_QUEUE=9"));

        assertThat(List.of(orders.maxConcurrent(), orders.queueSize())).containsExactly(6, 9);
    }

    @Test
    void bareNumberIsInMillisecondsAsElsewhereInBoot() {
        assertThat(orders(under("instances: { orders: { max-concurrent: 1, queue-size: 1, queue-timeout: 500 } }"))
                        .queueTimeout())
                .hasMillis(500);
    }

    @Test
    void otherProgramsVariablesAreLeftAlone() {
        assertThat(read(variables(
                        "CONCURRENCY_LIMITER=on",
                        "CONCURRENCY_LIMITER_VERSION=1.2",
                        "CONCURRENCY_LIMITER_CLIENT_ID=shop",
                        "CONCURRENCY_LIMITER_CLIENTS=3",
                        "CONCURRENCY_LIMITER_PORT=tcp://127.0.0.1:80",
                        "CONCURRENCY_LIMITER_SERVICE_HOST=127.0.0.1",
                        "CONCURRENCY_LIMITER_WEB_PORT_80_TCP_ADDR=127.0.0.1",
                        "CONCURRENCY_LIMITER_REDIS_PASSWORD=example",
                        "CONCURRENCY_LIMITER_REDIS_SERVICE_PORT_REDIS=6379",
                        "CONCURRENCY_LIMITER_EXECUTOR_SERVICE_HOST=127.0.0.1",
                        "CONCURRENCY_LIMITER_EXECUTORS_PORT=tcp://127.0.0.1:80",
                        "CONCURRENCY_LIMITER_INSTANCES_API_SERVICE_PORT=80",
                        "CONCURRENCY_LIMITERS_INSTANCES_A_B=1")))
                .isEqualTo(read());
    }

    @Test
    void listComesWholeFromTheOverridingSource() {
        PropertySource<?> base = under("web: { routes: [{ path: /a, limiter: a }, { path: /b, limiter: b }] }");

        assertThat(read(base, under("web: { routes: [{ path: /c, limiter: c }] }"))
                        .web()
                        .routes())
                .containsExactly(new Route("/c", List.of(), "c", null, null, null, null, false, false));
        assertThat(read(base, under("web: { routes: [] }")).web().routes()).isEmpty();
    }

    private static Instance orders(PropertySource<?>... sources) {
        return read(sources).instances().get("orders");
    }
}
