package io.github.concurrencylimiter.spring.client;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterAspectAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterClientAutoConfiguration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** An application whose requests to a partner's {@code /api/**} have a limit of 2. */
@Timeout(60)
abstract class ConfiguredClients {

    static final String ENTRY = "concurrency-limiter.clients[0].";
    static final String LIMITER = "concurrency-limiter.instances.partner.";

    private static final AutoConfigurations BUILDERS_OF_EITHER_BOOT = AutoConfigurations.of(Stream.of(
                    "restclient.autoconfigure.RestClientAutoConfiguration",
                    "restclient.autoconfigure.RestTemplateAutoConfiguration",
                    "webclient.autoconfigure.WebClientAutoConfiguration",
                    "autoconfigure.web.client.RestClientAutoConfiguration",
                    "autoconfigure.web.client.RestTemplateAutoConfiguration",
                    "autoconfigure.web.reactive.function.client.WebClientAutoConfiguration")
            .map("org.springframework.boot."::concat)
            .filter(name -> ClassUtils.isPresent(name, null))
            .map(name -> ClassUtils.resolveClassName(name, null))
            .toArray(Class<?>[]::new));

    final Partner partner = new Partner();
    final ApplicationContextRunner bare = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ConcurrencyLimiterAutoConfiguration.class,
                    AopAutoConfiguration.class,
                    LimiterAspectAutoConfiguration.class,
                    LimiterClientAutoConfiguration.class))
            .withPropertyValues(
                    LIMITER + "max-concurrent=2",
                    ENTRY + "url=http://*:" + partner.port() + "/api/**",
                    ENTRY + "limiter=partner");
    final ApplicationContextRunner runner = bare.withConfiguration(BUILDERS_OF_EITHER_BOOT);

    @AfterEach
    void stopPartner() {
        partner.close();
    }

    static ConcurrencyLimiter limiter(ApplicationContext context) {
        return context.getBean(LimiterRegistry.class).get("partner");
    }

    static void assertIdle(ApplicationContext context) {
        eventually(() -> assertThat(limiter(context).stats().running()).isZero());
        assertThat(limiter(context).stats().waiting()).isZero();
    }

    static CompletableFuture<String> inBackground(UnaryOperator<String> client, String url) {
        return CompletableFuture.supplyAsync(() -> client.apply(url), task -> new Thread(task).start());
    }

    void assertAtMostTwoDownloadsAtOnce(List<UnaryOperator<String>> clients) {
        List<CompletableFuture<String>> downloads = IntStream.range(0, 6)
                .mapToObj(each -> inBackground(clients.get(each % clients.size()), partner.url("/api/slow")))
                .toList();

        assertThat(downloads).map(CompletableFuture::join).containsOnly(Partner.BODY);
        assertThat(partner.mostSlowInProgress()).isLessThanOrEqualTo(2);
    }
}
