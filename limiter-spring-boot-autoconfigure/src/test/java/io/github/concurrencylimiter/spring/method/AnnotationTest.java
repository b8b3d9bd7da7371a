package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.awaitWaiting;
import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.annotation.AliasFor;

class AnnotationTest {

    public static class Orders {
        @ConcurrencyLimited("queued")
        public String queue() {
            return Thread.currentThread().getName();
        }

        @ConcurrencyLimited(name = " ${orders.limiter:SHUT} ")
        public void refuse() {}

        @ConcurrencyLimited("one")
        public String around(Supplier<String> inner) {
            return inner.get();
        }

        @ConcurrencyLimited("shut")
        void packagePrivate() {}
    }

    @Test
    void callWaitsForAPermitAndRunsOnItsOwnThread() {
        run(with(Orders.class), context -> {
            ConcurrencyLimiter limiter = limiter(context, "queued");
            Permit held = limiter.acquire();
            Future<Boolean> sameThread = onNewThread(() -> context.getBean(Orders.class)
                    .queue()
                    .equals(Thread.currentThread().getName()));
            awaitWaiting(limiter, 1);
            held.close();
            assertThat(get(sameThread)).isTrue();
        });
    }

    @Test
    void rejectionWithoutAFallbackIsThrown() {
        run(with(Orders.class), context -> {
            Orders orders = context.getBean(Orders.class);
            assertRejected(orders::refuse);
            assertRejected(orders::packagePrivate);

            assertThat(limiter(context, "shut").stats().rejected()).isEqualTo(2);
        });
    }

    @Test
    void nestedCallSharesThePermit() {
        run(with(Orders.class), context -> {
            Orders orders = context.getBean(Orders.class);
            assertThat(orders.around(() -> orders.around(() -> "inner"))).isEqualTo("inner");
            assertThat(limiter(context, "one").stats().admitted()).isOne();
        });
    }

    @Test
    void placeholderChoosesTheLimiter() {
        run(with(Orders.class).withPropertyValues("orders.limiter=one"), context -> {
            context.getBean(Orders.class).refuse();
            assertThat(limiter(context, "one").stats().admitted()).isOne();
        });
    }

    @Test
    void disabledLimitsNothingAndChecksNothing() {
        run(
                with(Orders.class, MistakesTest.Misspelt.class)
                        .withPropertyValues(
                                "concurrency-limiter.enabled=false",
                                "concurrency-limiter.pointcuts[0].expression=execution(* around(..))",
                                "concurrency-limiter.pointcuts[0].limiter=shut"),
                context -> {
                    Orders orders = context.getBean(Orders.class);
                    orders.refuse();
                    assertThat(AopUtils.isAopProxy(orders)).isFalse();
                });
    }

    @Test
    void worksWithoutAspectJ() {
        run(
                with(Orders.class).withClassLoader(new FilteredClassLoader("org.aspectj")),
                context -> assertRejected(context.getBean(Orders.class)::refuse));
    }

    static class Base {
        public String inherited() {
            return "live";
        }
    }

    @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
    static class Whole extends Base {
        public String plain() {
            return "live";
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "other")
        public String nearer() {
            return "live";
        }

        String notPublic() {
            return "live";
        }

        public String busy(Rejection rejection) {
            return "busy";
        }

        public String other() {
            return "other";
        }

        @Override
        public String toString() {
            return "whole";
        }

        public static int helper() {
            return 0;
        }
    }

    static class Extended extends Whole {
        public String added() {
            return "live";
        }
    }

    @Test
    void classAnnotationCoversPublicMethodsButNotObjectsOrFallbacks() {
        run(with(Extended.class), context -> {
            Extended bean = context.getBean(Extended.class);
            assertThat(bean.plain()).isEqualTo("busy");
            assertThat(bean.inherited()).isEqualTo("busy");
            assertThat(bean.added()).isEqualTo("busy");
            assertThat(bean.nearer()).isEqualTo("live");
            assertThat(bean.notPublic()).isEqualTo("live");
            assertThat(bean.other()).isEqualTo("other");
            assertThat(bean.toString()).isEqualTo("whole");
            bean.busy(Rejection.of("shut", Rejection.Reason.FULL));
            assertThat(limiter(context, "shut").stats().rejected()).isEqualTo(3);
        });
    }

    interface Store<T> {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "later")
        T save(T value);

        @ConcurrencyLimited("shut")
        T overruled(T value);

        @ConcurrencyLimited("shut")
        String inherited();
    }

    @ConcurrencyLimited("shut")
    interface Report {
        void print();
    }

    static class Names extends Base implements Store<String>, Report, Function<String, String> {
        @Override
        public String save(String value) {
            return "saved";
        }

        String later(String value) {
            return "later " + value;
        }

        @Override
        @ConcurrencyLimited("one")
        public String overruled(String value) {
            return value;
        }

        @Override
        public void print() {}

        @Override
        public String apply(String value) {
            return value;
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @SuppressWarnings("unchecked")
    void interfacesAndGenericsWorkWithEitherKindOfProxy(boolean classProxy) {
        run(with(Names.class).withPropertyValues("spring.aop.proxy-target-class=" + classProxy), context -> {
            Store<String> store = context.getBean(Store.class);
            assertThat(AopUtils.isCglibProxy(store)).isEqualTo(classProxy);
            assertThat(store.save("a")).isEqualTo("later a");
            assertThat(store.overruled("a")).isEqualTo("a");
            assertThat(limiter(context, "one").stats().admitted()).isOne();
            assertRejected(store::inherited);
            assertRejected(((Report) store)::print);
            assertThat(((Function<String, String>) store).apply("free")).isEqualTo("free");
        });
    }

    abstract static class Template<T> {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public T handle(T value) {
            return value;
        }
    }

    /** Public over a package-private class, so the compiler adds a bridge for visibility. */
    public static class Texts extends Template<String> {
        String busy(String value) {
            return "text";
        }
    }

    static class Numbers extends Template<Integer> {
        Integer busy() {
            return -1;
        }
    }

    @Test
    void oneInheritedMethodHasEachSubclassesFallback() {
        run(with(Texts.class, Numbers.class), context -> {
            assertThat(context.getBean(Texts.class).handle("a")).isEqualTo("text");
            assertThat(context.getBean(Numbers.class).handle(1)).isEqualTo(-1);
        });
    }

    interface Payment {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        default String pay() {
            return "paid";
        }
    }

    static class Card implements Payment {
        String busy() {
            return "card";
        }
    }

    static class Cash implements Payment {
        String busy() {
            return "cash";
        }
    }

    /** Their proxies are of one class, and so pass the very same Method. */
    @Test
    void beansBehindOneInterfaceEachHaveTheirOwnFallback() {
        run(with(Card.class, Cash.class).withPropertyValues("spring.aop.proxy-target-class=false"), context -> {
            assertThat(context.getBeanProvider(Payment.class).stream().map(Payment::pay))
                    .containsExactlyInAnyOrder("card", "cash");
        });
    }

    @Retention(RetentionPolicy.RUNTIME)
    @ConcurrencyLimited("shut")
    @interface Partner {
        @AliasFor(annotation = ConcurrencyLimited.class)
        String fallbackMethod() default "";
    }

    static class Composed {
        @Partner(fallbackMethod = "busy")
        public String call() {
            return "live";
        }

        String busy() {
            return "busy";
        }
    }

    @Test
    void worksAsAMetaAnnotation() {
        run(
                with(Composed.class),
                context -> assertThat(context.getBean(Composed.class).call()).isEqualTo("busy"));
    }

    interface Client {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "cached")
        String fetch(String id);

        default String cached(String id) {
            return "cached " + id;
        }
    }

    /** Makes its bean as declarative HTTP clients and repositories do. */
    static class ClientFactory implements FactoryBean<Client> {
        @Override
        public Client getObject() {
            InvocationHandler handler = (proxy, method, arguments) ->
                    method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, arguments) : "live";
            return (Client) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Client.class}, handler);
        }

        @Override
        public Class<?> getObjectType() {
            return Client.class;
        }
    }

    @Test
    void beanWithNoClassOfItsOwnFallsBackToADefaultMethod() {
        run(
                with(ClientFactory.class),
                context -> assertThat(context.getBean(Client.class).fetch("7")).isEqualTo("cached 7"));
        run(
                with().withBean(Client.class, () -> id -> "live"),
                context -> assertThat(context.getBean(Client.class).fetch("7")).isEqualTo("cached 7"));
    }

    @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class Scoped extends Orders {}

    @Test
    void scopedBeanIsLimitedOnce() {
        run(with(Scoped.class), context -> {
            context.getBean(Scoped.class).queue();
            assertThat(limiter(context, "queued").stats().admitted()).isOne();
        });
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnLimiter {
        @Bean
        ConcurrencyLimiter sizedByTheService(Orders orders) {
            return ConcurrencyLimiter.builder("own")
                    .maxConcurrent(Integer.parseInt(orders.around(() -> "0")))
                    .build();
        }
    }

    @Test
    void limiterBeanMayCallTheBeanThatItLimits() {
        run(
                with(OwnLimiter.class, Orders.class).withPropertyValues("orders.limiter=own"),
                context -> assertThatThrownBy(context.getBean(Orders.class)::refuse)
                        .hasMessageContaining("'own' is full"));
    }

    @Test
    void mockRegisteredByATestIsLeftAlone() {
        run(
                with().withInitializer(
                                context -> context.getBeanFactory().registerSingleton("orders", mock(Orders.class))),
                context -> {
                    context.getBean(Orders.class).refuse();
                    assertThat(limiter(context, "shut").stats().rejected()).isZero();
                });
    }

    private static void assertRejected(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(CallRejectedException.class).hasMessageContaining("'shut' is full");
    }
}
