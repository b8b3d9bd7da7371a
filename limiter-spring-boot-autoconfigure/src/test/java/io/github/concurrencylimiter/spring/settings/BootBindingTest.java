package io.github.concurrencylimiter.spring.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterAspectAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.actuate.context.properties.ConfigurationPropertiesReportEndpoint;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.context.ConfigurationPropertiesAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.core.convert.converter.Converter;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.test.context.DynamicPropertyRegistrar;
import org.springframework.test.context.support.DynamicPropertyRegistrarBeanInitializer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The settings get their values as any other {@code @ConfigurationProperties} does. */
class BootBindingTest {

    private static final String FROM_PLACEHOLDERS = """
            instances: { orders: { max-concurrent: "${pool}" } }
            executors: { mail: { max-concurrent: "${pool:1}" } }
            """;

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    AopAutoConfiguration.class,
                    ConfigurationPropertiesAutoConfiguration.class,
                    PropertyPlaceholderAutoConfiguration.class,
                    ConcurrencyLimiterAutoConfiguration.class,
                    LimiterAspectAutoConfiguration.class,
                    LimiterExecutorsAutoConfiguration.class));

    static class Vendor {
        public void call() {}
    }

    static class Converters {
        @Bean
        @ConfigurationPropertiesBinding
        static Converter<String, Duration> inWords() {
            return text -> Duration.ofSeconds(Long.parseLong(text.replace(" seconds", "")));
        }
    }

    @Test
    void placeholderComesFromAConfigurer() {
        with(FROM_PLACEHOLDERS)
                .withBean(PropertySourcesPlaceholderConfigurer.class, () -> configurer(Map.of("pool", "9")))
                .run(BootBindingTest::assertBothHaveNine);
    }

    @Test
    void placeholderComesFromASourceThatAPostProcessorAdds() {
        with(FROM_PLACEHOLDERS)
                .withBean(BeanFactoryPostProcessor.class, () -> adding(Sources.yaml("pool: 9")))
                .run(BootBindingTest::assertBothHaveNine);
    }

    @Test
    void placeholderComesFromABeanThatRegistersDynamicProperties() {
        withDynamic(with(FROM_PLACEHOLDERS), "pool", "9").run(BootBindingTest::assertBothHaveNine);
    }

    @Test
    void wholeEntriesComeFromAConfigurer() {
        application
                .withBean("vendor", Vendor.class)
                .withBean(
                        PropertySourcesPlaceholderConfigurer.class,
                        () -> configurer(Map.of(
                                "concurrency-limiter.instances.orders.max-concurrent", "9",
                                "concurrency-limiter.executors.mail.max-concurrent", "9",
                                "concurrency-limiter.instances.closed.max-concurrent", "0",
                                "concurrency-limiter.pointcuts[0].expression", "bean(vendor)",
                                "concurrency-limiter.pointcuts[0].limiter", "closed")))
                .run(context -> {
                    assertBothHaveNine(context);
                    assertThatThrownBy(context.getBean(Vendor.class)::call).isInstanceOf(CallRejectedException.class);
                });
    }

    @Test
    void settingThatComesTooLateStopsEvenALenientStart() {
        ApplicationContextRunner lenient = with("strict: false");

        withDynamic(lenient, "concurrency-limiter.enabled", "false")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("enabled got its value too late"));
        withDynamic(lenient, "concurrency-limiter.executors.mail.max-concurrent", "1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("executors.mail was set too late"));
    }

    @Test
    void applicationsConverterIsUsedBeforeBoots() {
        with("""
                        instances:
                          orders: { max-concurrent: 1, queue-size: 1, queue-timeout: 7 seconds }
                          reports: { max-concurrent: 1, queue-size: 1, queue-timeout: 500ms }
                        """).withUserConfiguration(Converters.class).run(context -> {
            assertThat(stats(context, "orders").queueTimeout()).hasSeconds(7);
            assertThat(stats(context, "reports").queueTimeout()).hasMillis(500);
        });
    }

    @Test
    void oneStartShowsTheMistakesInEarlyAndOtherSettings() {
        with("{ enabled: maybe, pointcuts: [{ expresion: x }], executors: { mail: { max-concurrent: many } } }")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("'maybe'", "expresion", "'many'"));
    }

    @Test
    void configpropsShowsWhereEachSettingWasWritten() {
        with("instances: { order-service: { max-concurrent: 1 } }\nweb: { routes: [{ path: /a, limiter: a }] }")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(Sources.variables("CONCURRENCY_LIMITER_INSTANCES_ORDER_SERVICE_QUEUE_SIZE=4")))
                .withBean(
                        ConfigurationPropertiesReportEndpoint.class,
                        () -> new ConfigurationPropertiesReportEndpoint(List.of(), Show.ALWAYS))
                .run(context -> {
                    JsonNode inputs = new JsonMapper()
                            .valueToTree(context.getBean(ConfigurationPropertiesReportEndpoint.class)
                                    .configurationPropertiesWithPrefix("concurrency-limiter"))
                            .findPath("inputs");

                    assertThat(inputs.at("/instances/order-service/maxConcurrent/origin")
                                    .toString())
                            .contains("[file] - 2:");
                    assertThat(inputs.at("/instances/order-service/queueSize/origin")
                                    .toString())
                            .contains("ORDER_SERVICE_QUEUE_SIZE");
                    assertThat(inputs.at("/web/routes/0/path/origin").toString())
                            .contains("[file] - 3:");
                });
    }

    private ApplicationContextRunner with(String yaml) {
        return application.withInitializer(
                context -> context.getEnvironment().getPropertySources().addFirst(Sources.under(yaml)));
    }

    private static ApplicationContextRunner withDynamic(ApplicationContextRunner runner, String key, String value) {
        return runner.withBean(DynamicPropertyRegistrarBeanInitializer.class)
                .withBean(DynamicPropertyRegistrar.class, () -> registry -> registry.add(key, () -> value));
    }

    private static BeanFactoryPostProcessor adding(PropertySource<?> source) {
        return beans -> beans.getBean(ConfigurableEnvironment.class)
                .getPropertySources()
                .addLast(source);
    }

    private static PropertySourcesPlaceholderConfigurer configurer(Map<String, String> values) {
        Properties properties = new Properties();
        properties.putAll(values);
        PropertySourcesPlaceholderConfigurer configurer = new PropertySourcesPlaceholderConfigurer();
        configurer.setProperties(properties);
        return configurer;
    }

    private static void assertBothHaveNine(ApplicationContext context) {
        assertThat(stats(context, "orders").maxConcurrent()).isEqualTo(9);
        assertThat(context.getBean("mail", LimitedExecutor.class).stats().maxConcurrent())
                .isEqualTo(9);
    }

    private static LimiterStats stats(ApplicationContext context, String limiter) {
        return context.getBean(LimiterRegistry.class).get(limiter).stats();
    }
}
