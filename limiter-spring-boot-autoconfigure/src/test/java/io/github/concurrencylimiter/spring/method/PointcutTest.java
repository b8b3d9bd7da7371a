package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.Priority;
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

    @Test
    void pointcutOnTheConnectionsOfADataSourceStopsEvenALenientStart() {
        ApplicationContextRunner pool =
                with().withBean(HikariDataSource.class).withPropertyValues("concurrency-limiter.strict=false");

        assertMistake(pointcut(pool, 0, "execution(* javax.sql.DataSource.getConnection(..))", "one"))
                .contains("HikariDataSource.getConnection()", "concurrency-limiter.data-sources");
    }

    static class Endpoints {
        public CompletableFuture<String> find(CompletableFuture<String> work) {
            return work;
        }

        public String find() {
            return "found";
        }
    }

    static class OtherEndpoints extends Endpoints {}

    private static ApplicationContextRunner perMethod(String limiter) {
        ApplicationContextRunner two =
                with().withBean("first", Endpoints.class).withBean("second", OtherEndpoints.class);
        return pointcut(two, 0, "execution(* *..PointcutTest.Endpoints.*(..))", limiter)
                .withPropertyValues("concurrency-limiter.pointcuts[0].per-method=true");
    }

    @Test
    void perMethodGivesEachMethodOfEachClassItsOwnShareWhateverTheTenant() {
        run(perMethod("keyed"), context -> {
            Endpoints first = context.getBean("first", Endpoints.class);
            CompletableFuture<String> slow = new CompletableFuture<>();
            Future<String> running = first.find(slow);

            Future<String> again =
                    CallContext.empty().withTenant("other").call(() -> first.find(completedFuture("live")));
            assertThatThrownBy(() -> get(again)).hasMessageContaining("is full for this key");
            assertThat(first.find()).isEqualTo("found");
            assertThat(context.getBean("second", Endpoints.class).find(completedFuture("live")))
                    .isCompletedWithValue("live");
            slow.complete("done");
            assertThat(get(running)).isEqualTo("done");
        });
    }

    @Test
    void perMethodNeedsALimiterThatTakesKeys() {
        assertMistake(perMethod("one")).contains("per-method", "pointcuts[0]", "makes no use of keys");
    }

    @Test
    void priorityNormalOfAPointcutIsItsOwn() {
        ApplicationContextRunner normal = pointcut(with(Vendor.class), 0, VENDOR, "shut")
                .withPropertyValues("concurrency-limiter.pointcuts[0].priority=normal");
        run(
                normal,
                context -> assertThat(catchThrowableOfType(
                                        CallRejectedException.class,
                                        () -> CallContext.empty()
                                                .withPriority(Priority.HIGH)
                                                .run(context.getBean(Vendor.class)::fetch))
                                .rejection()
                                .priority())
                        .isEqualTo(Priority.NORMAL));
    }
}
