package io.github.concurrencylimiter.spring.settings;

import static io.github.concurrencylimiter.spring.settings.Sources.properties;
import static io.github.concurrencylimiter.spring.settings.Sources.read;
import static io.github.concurrencylimiter.spring.settings.Sources.systemProperties;
import static io.github.concurrencylimiter.spring.settings.Sources.under;
import static io.github.concurrencylimiter.spring.settings.Sources.variables;
import static io.github.concurrencylimiter.spring.settings.Sources.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.QueueOrder;
import io.github.concurrencylimiter.SaturationPolicy;
import io.github.concurrencylimiter.spring.diagnostics.SettingOrigins;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Instance;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.PropertySource;

class SpellingTest {

    private static final String ORDER_SERVICE = "instances: { order-service: { max-concurrent: 8, queue-size: 4 } }";

    static Stream<PropertySource<?>> oneSetUp() {
        return Stream.of(
                under("""
                        defaults: { queue-timeout: 10s }
                        instances:
                          orders: { max-concurrent: 8, queue-size: 4, queue-order: newest-first, max-concurrent-per-key: 2 }
                        executors:
                          mail: { max-concurrent: 3, saturation-policy: caller-runs }
                        web:
                          retry-after: 5
                          routes:
                            - { path: /orders/**, methods: [GET, POST], limiter: orders }
                        """),
                yaml("""
                        concurrencyLimiter:
                          defaults: { queueTimeout: PT10S }
                          instances:
                            orders: { maxConcurrent: 8, queue_size: "4", queueOrder: NEWEST_FIRST, maxConcurrentPerKey: 2 }
                          executors:
                            mail: { maxConcurrent: 3, saturationPolicy: callerRuns }
                          web:
                            retryAfter: 5s
                            routes:
                              - { path: /orders/**, methods: "GET, POST", limiter: orders }
                        """),
                properties("""
                        \uFEFFconcurrency-limiter.defaults.queue-timeout = "10s"
                        concurrency-limiter.instances.orders.max-concurrent: 8\t
                        concurrency-limiter.instances[orders].queue-size=4
                        concurrency-limiter.instances.orders.queue-order='Newest-First'\s
                        concurrency-limiter.instances.orders.max-concurrent-per-key=2
                        concurrency-limiter.executors.mail.max-concurrent=3
                        concurrency-limiter.executors.mail.saturation-policy=caller-runs
                        concurrency-limiter.web.retry-after=5000ms
                        concurrency-limiter.web.routes[0].path=/orders/**\s
                        concurrency-limiter.web.routes[0].methods=GET,POST
                        concurrency-limiter.web.routes[0].limiter=orders\s
                        """.replace("\n", "\r\n")),
                variables(
                        "CONCURRENCYLIMITER_DEFAULTS_QUEUETIMEOUT=10000",
                        "CONCURRENCYLIMITER_INSTANCES_ORDERS_MAXCONCURRENT=8",
                        "CONCURRENCYLIMITER_INSTANCES_ORDERS_QUEUESIZE=4",
                        "CONCURRENCYLIMITER_INSTANCES_ORDERS_QUEUEORDER=newest-first",
                        "CONCURRENCYLIMITER_INSTANCES_ORDERS_MAXCONCURRENTPERKEY=2",
                        "CONCURRENCYLIMITER_EXECUTORS_MAIL_MAXCONCURRENT=3",
                        "CONCURRENCYLIMITER_EXECUTORS_MAIL_SATURATIONPOLICY=CALLER_RUNS",
                        "CONCURRENCYLIMITER_WEB_RETRYAFTER=5",
                        "CONCURRENCYLIMITER_WEB_ROUTES_0_PATH=/orders/**",
                        "CONCURRENCYLIMITER_WEB_ROUTES_0_METHODS=GET,POST",
                        "CONCURRENCYLIMITER_WEB_ROUTES_0_LIMITER=orders"),
                variables(
                        "CONCURRENCY_LIMITER_DEFAULTS_QUEUE_TIMEOUT=\"10s\"\r",
                        "CONCURRENCY_LIMITER_INSTANCES_ORDERS_MAX_CONCURRENT=8\r",
                        "CONCURRENCY_LIMITER_INSTANCES_ORDERS_QUEUE_SIZE= 4",
                        "CONCURRENCY_LIMITER_INSTANCES_ORDERS_QUEUE_ORDER=newest_first",
                        "CONCURRENCY_LIMITER_INSTANCES_ORDERS_MAX_CONCURRENT_PER_KEY=2",
                        "CONCURRENCY_LIMITER_EXECUTORS_MAIL_MAX_CONCURRENT=3",
                        "CONCURRENCY_LIMITER_EXECUTORS_MAIL_SATURATION_POLICY=caller-runs",
                        "CONCURRENCY_LIMITER_WEB_RETRY_AFTER=5s",
                        "CONCURRENCY_LIMITER_WEB_ROUTES_0_PATH=/orders/**",
                        "CONCURRENCY_LIMITER_WEB_ROUTES_0_METHODS_0_=GET",
                        "CONCURRENCY_LIMITER_WEB_ROUTES_0_METHODS_1=POST",
                        "CONCURRENCY_LIMITER_WEB_ROUTES_0_LIMITER=orders"));
    }

    @ParameterizedTest(name = "spelling {index}")
    @MethodSource("oneSetUp")
    void everySpellingGivesTheSameSettings(PropertySource<?> source) {
        ConcurrencyLimiterProperties read = read(source);

        Instance orders = new Instance(
                8,
                4,
                Duration.ofSeconds(10),
                QueueOrder.NEWEST_FIRST,
                2,
                null,
                false,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
        assertThat(read.instances()).isEqualTo(Map.of("orders", orders));
        assertThat(read.executors())
                .isEqualTo(Map.of("mail", new Executor(3, 0, SaturationPolicy.CALLER_RUNS, null, null, null)));
        assertThat(read.web().retryAfter()).hasSeconds(5);
        assertThat(read.web().routes())
                .containsExactly(new Route(
                        "/orders/**", List.of("GET", "POST"), "orders", null, null, null, null, false, false));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CONCURRENCYLIMITER_INSTANCES_ORDERSERVICE_MAXCONCURRENT",
                "CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_MAX_CONCURRENT",
                "CONCURRENCY_LIMITER_INSTANCES_ORDERSERVICE_MAX_CONCURRENT",
                "CONCURRENCYLIMITER_INSTANCES_ORDER_SERVICE_MAXCONCURRENT",
                "CONCURRENCYLIMITER_INSTANCES_ORDER-SERVICE_MAX-CONCURRENT",
                "concurrency_limiter_instances_order_service_max_concurrent",
                "concurrency-limiter.instances.order-service.max-concurrent",
                "concurrencyLimiter.instances.order_service.maxConcurrent"
            })
    void variableOverridesTheFileAndMakesNoSecondLimiter(String variable) {
        Map<String, Instance> instances =
                read(under(ORDER_SERVICE), variables(variable + "=20")).instances();

        assertThat(instances).containsOnlyKeys("order-service");
        assertThat(instances.get("order-service").maxConcurrent()).isEqualTo(20);
        assertThat(instances.get("order-service").queueSize()).isEqualTo(4);
    }

    @Test
    void baseFileSpellsTheName() {
        Map<String, Instance> instances = read(
                        under(ORDER_SERVICE),
                        under("instances: { OrderService: { queue-size: 5 } }"),
                        systemProperties("concurrency-limiter.instances.order_service.max-concurrent=6"))
                .instances();

        assertThat(instances).containsOnlyKeys("order-service");
        assertThat(instances.get("order-service").maxConcurrent()).isEqualTo(6);
        assertThat(instances.get("order-service").queueSize()).isEqualTo(5);
    }

    @Test
    void variablesAloneMakeOneLimiterOfSeveralWords() {
        assertThat(read(variables(
                                "CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_2_MAX_CONCURRENT=1",
                                "CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_2_QUEUE_SIZE=1"))
                        .instances())
                .containsOnlyKeys("order-service-2");
    }

    @Test
    void variableThatCanBeReadTwoWaysGoesToTheKnownName() {
        PropertySource<?> variable = variables("CONCURRENCY_LIMITER_INSTANCES_POWER_OUTAGE_MAX_CONCURRENT=3");

        assertThat(read(under("instances: { power-outage: { max-concurrent: 9 } }"), variable)
                        .instances()
                        .get("power-outage")
                        .maxConcurrent())
                .isEqualTo(3);
        assertThat(read(under("instances: { power: { max-concurrent: 9, scope: cluster } }"), variable)
                        .instances()
                        .get("power")
                        .outageMaxConcurrent())
                .isEqualTo(3);
    }

    @Test
    void namesKeepEveryCharacter() {
        assertThat(read(under("""
                                defaults: { max-concurrent: 1 }
                                instances:
                                  order/service: { queue-size: 1 }
                                  orderservice: { queue-size: 2 }
                                  "[order.service]": { queue-size: 3 }
                                  заказы: { queue-size: 4 }
                                  отчёты: { queue-size: 5 }
                                  404: { queue-size: 6 }
                                """)).instances())
                .extractingByKeys("order/service", "orderservice", "order.service", "заказы", "отчёты", "404")
                .extracting(Instance::queueSize)
                .containsExactly(1, 2, 3, 4, 5, 6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"order/service", "[order.service]"})
    void variableReachesANameThatItCannotSpell(String name) {
        assertThat(read(
                                under("instances: { '" + name + "': { max-concurrent: 1 } }"),
                                variables("CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_MAX_CONCURRENT=7"))
                        .instances()
                        .values())
                .extracting(Instance::maxConcurrent)
                .containsExactly(7);
    }

    @Test
    void variableWithDotsKeepsEveryCharacterOfItsName() {
        assertThat(read(variables("concurrency-limiter.instances.заказы.max-concurrent=4"))
                        .instances())
                .containsOnlyKeys("заказы");
    }

    @Test
    void variableFollowsTheApplicationsEnvironmentPrefix() {
        PropertySource<?> variables = variables(
                "SHOP_CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_MAX_CONCURRENT=20",
                "CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_QUEUE_SIZE=30");
        SpringApplicationBuilder application = new SpringApplicationBuilder(Object.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .environment(Sources.environment(under(ORDER_SERVICE), variables))
                .environmentPrefix("shop");

        try (ConfigurableApplicationContext context = application.run()) {
            SettingOrigins origins = new SettingOrigins(ConcurrencyLimiterProperties.class);

            assertThat(SettingsReader.read(context.getBeanFactory(), origins)
                            .instances()
                            .get("order-service"))
                    .extracting(Instance::maxConcurrent, Instance::queueSize)
                    .containsExactly(20, 4);
        }
    }

    @Test
    void configTreeIsRead(@TempDir Path tree) throws IOException {
        Path orders = Files.createDirectories(tree.resolve("concurrency-limiter/instances/orders"));
        Files.writeString(orders.resolve("max-concurrent"), "8\n");
        Files.writeString(tree.resolve("concurrency-limiter.instances.orders.queue-size"), "4\n");

        Instance read =
                read(new ConfigTreePropertySource("tree", tree)).instances().get("orders");

        assertThat(List.of(read.maxConcurrent(), read.queueSize())).containsExactly(8, 4);
    }

    @Test
    void partsOfACompositeSourceOverrideOneAnother() {
        CompositePropertySource server = new CompositePropertySource("config server");
        server.addPropertySource(under("instances: { orderService: { maxConcurrent: 2 } }"));
        server.addPropertySource(under(ORDER_SERVICE));

        assertThat(read(server).instances().get("order-service").maxConcurrent())
                .isEqualTo(2);
    }

    @Test
    void sourceThatCannotListItsKeysIsAsked() {
        Map<String, String> hidden = Map.of(
                "concurrency-limiter.enabled", "false",
                "concurrency-limiter.instances.order-service.queue-size", "9");
        PropertySource<?> directory = new PropertySource<>("directory") {
            @Override
            public Object getProperty(String name) {
                return hidden.get(name);
            }
        };

        ConcurrencyLimiterProperties read = read(under(ORDER_SERVICE), directory);

        assertThat(read.enabled()).isFalse();
        assertThat(read.instances().get("order-service").queueSize()).isEqualTo(9);
    }
}
