package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.web.client.RestClient;

class PointcutTest {

    private static final String VENDOR = "execution(* *..PointcutTest.Vendor.*(..))";

    static class Vendor {
        public String fetch() {
            return "fetched";
        }

        public CompletableFuture<String> fetchLater(CompletableFuture<String> work) {
            return work;
        }

        @ConcurrencyLimited("queued")
        public String annotated() {
            return "annotated";
        }
    }

    static class Sealed {
        public final void fetch() {}
    }

    @Test
    void limitsBlockingAndAsyncMethods() {
        run(pointcut(with(Vendor.class), 0, VENDOR, "one"), context -> {
            Vendor vendor = context.getBean(Vendor.class);
            CompletableFuture<String> work = new CompletableFuture<>();
            Future<String> result = vendor.fetchLater(work);

            assertThatThrownBy(vendor::fetch).isInstanceOf(CallRejectedException.class);
            assertThat(vendor.toString()).contains("Vendor");

            work.complete("done");
            assertThat(get(result)).isEqualTo("done");
            assertThat(vendor.fetch()).isEqualTo("fetched");
        });
    }

    @Test
    void annotationWinsAndThenTheFirstEntry() {
        run(pointcut(pointcut(with(Vendor.class), 0, VENDOR, "one"), 1, VENDOR, "shut"), context -> {
            Vendor vendor = context.getBean(Vendor.class);

            assertThat(List.of(vendor.fetch(), vendor.annotated())).containsExactly("fetched", "annotated");
            assertThat(limiter(context, "one").stats().admitted()).isOne();
            assertThat(limiter(context, "queued").stats().admitted()).isOne();
        });
    }

    @Test
    void beanNameSelectsOneOfTwoBeansOfAClass() {
        ApplicationContextRunner two = with().withBean("slow", Vendor.class).withBean("fast", Vendor.class);
        run(pointcut(two, 0, "bean(slow)", "shut"), context -> {
            assertThat(context.getBean("fast", Vendor.class).fetch()).isEqualTo("fetched");
            assertThatThrownBy(context.getBean("slow", Vendor.class)::fetch).isInstanceOf(CallRejectedException.class);
        });
    }

    @Test
    void lazyBeanCountsAsAMatch() {
        ApplicationContextRunner lazy = with(Vendor.class)
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()));
        run(
                pointcut(lazy, 0, VENDOR, "shut"),
                context -> assertThatThrownBy(context.getBean(Vendor.class)::fetch)
                        .isInstanceOf(CallRejectedException.class));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            execution(* fetch(                        | one | pointcuts[0] (execution(* fetch() does not parse
            execution(* com.nowhere..*.*(..))         | one | pointcuts[0] (execution(* com.nowhere..*.*(..))) matches no bean
            execution(* *..PointcutTest.Vendor.*(..)) | two | names the limiter 'two', which is not configured
            execution(* *..PointcutTest.Sealed.*(..)) | one | Sealed.fetch() is final, so a proxy cannot intercept
            """)
    void mistakeStopsTheStart(String expression, String limiter, String message) {
        assertMistake(pointcut(with(Vendor.class, Sealed.class), 0, expression, limiter))
                .contains(message);
    }

    @Test
    void disabledLimitsNothing() {
        run(
                pointcut(with(Vendor.class), 0, VENDOR, "shut").withPropertyValues("concurrency-limiter.enabled=false"),
                context -> assertThat(context.getBean(Vendor.class).fetch()).isEqualTo("fetched"));
    }

    @ParameterizedTest(name = "lazy: {0}")
    @ValueSource(booleans = {false, true})
    void finalClassStopsTheStartWithTheRemedy(boolean lazy) {
        Class<?> type = RestClient.create().getClass();
        ApplicationContextRunner client = with().withInitializer(context -> {
            RootBeanDefinition definition = new RootBeanDefinition(type);
            definition.setInstanceSupplier(RestClient::create);
            definition.setLazyInit(lazy);
            ((BeanDefinitionRegistry) context).registerBeanDefinition("partner", definition);
        });

        assertMistake(pointcut(client, 0, "bean(partner)", "one"))
                .contains("pointcuts[0] (bean(partner))", "DefaultRestClient is final", "concurrency-limiter.clients");
    }

    @Aspect
    static final class Auditing {
        public void fetch() {}
    }

    @Test
    void finalAspectThatSpringNeverProxiesIsNoMistake() {
        run(
                pointcut(with(Vendor.class, Auditing.class), 0, "execution(* *..PointcutTest.*.fetch())", "shut"),
                context -> assertThatThrownBy(context.getBean(Vendor.class)::fetch)
                        .isInstanceOf(CallRejectedException.class));
    }
}
