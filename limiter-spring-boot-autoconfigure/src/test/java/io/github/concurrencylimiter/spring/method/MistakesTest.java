package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterAspectAutoConfiguration;
import io.reactivex.rxjava3.core.Single;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.PriorityOrdered;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;

@SuppressWarnings("UnusedMethod")
class MistakesTest {

    static class Misspelt {
        @ConcurrencyLimited("qeued")
        public void place(String order) {}
    }

    static class Nameless {
        @ConcurrencyLimited
        public void place() {}
    }

    static class Unresolved {
        @ConcurrencyLimited("${nowhere}")
        public void place() {}
    }

    static class NoFallback {
        @ConcurrencyLimited(name = "one", fallbackMethod = "latre")
        public List<String> place(String order, int count) {
            return later();
        }

        List<String> later() {
            return List.of();
        }
    }

    static class WrongParameters {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place(String order) {}

        void later(Rejection rejection, String order) {}

        void later(String order, IOException cause) {}
    }

    static class WrongResult {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public List<String> place() {
            return List.of();
        }

        List<Integer> later() {
            return List.of();
        }
    }

    @ConcurrencyLimited(name = "one", fallbackMethod = "later")
    static class WrongResultOnType {
        public int place() {
            return 0;
        }

        void later() {}
    }

    static class WrongException {
        @ConcurrencyLimited(name = "one", fallbackMethod = "later")
        public void place() throws IOException {}

        void later() throws Exception {}
    }

    static class OwnFallback {
        @ConcurrencyLimited(name = "one", fallbackMethod = "place")
        public void place() {}
    }

    static class PrivateMethod {
        @ConcurrencyLimited("one")
        private void place() {}
    }

    static class StaticMethod {
        @ConcurrencyLimited("one")
        public static void place() {}
    }

    static class FinalMethod {
        @ConcurrencyLimited("one")
        public final void place() {}
    }

    static final class FinalClass implements Runnable {
        @Override
        @ConcurrencyLimited("one")
        public void run() {}
    }

    static class OwnSubtype {
        @ConcurrencyLimited("one")
        public ConnectableFlux<String> place() {
            return Flux.just("a").publish();
        }
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(Misspelt.class, """
                        Misspelt.place(String) names the limiter 'qeued', which is not configured.
                        Did you mean 'queued'? Otherwise set concurrency-limiter.instances.qeued.max-concurrent."""),
                arguments(Nameless.class, "Nameless.place() has a @ConcurrencyLimited that names no limiter."),
                arguments(Unresolved.class, "names the limiter '${nowhere}', whose placeholder has no value."),
                arguments(NoFallback.class, """
                        NoFallback.place(String, int) names the fallback 'latre', which does not exist.
                        Did you mean 'later'? Otherwise write one of these methods, of any visibility:
                            List<String> latre(String, int, Rejection)
                            List<String> latre(String, int)
                            List<String> latre(Rejection)
                            List<String> latre()
                        """),
                arguments(WrongParameters.class, """
                        do not fit: WrongParameters.later(Rejection, String), WrongParameters.later(String, IOException).
                        Write one of these methods, of any visibility:
                            void later(String, Rejection)
                        """),
                arguments(WrongResult.class, "WrongResult.later(), which returns List<Integer>, not List<String>."),
                arguments(WrongResultOnType.class, "Make it return int.\nThe annotation is on a type"),
                arguments(WrongException.class, "later(), which declares Exception, which the method does not."),
                arguments(OwnFallback.class, "names the fallback 'place', which does not exist."),
                arguments(PrivateMethod.class, "PrivateMethod.place() is private, so a proxy cannot intercept"),
                arguments(StaticMethod.class, "StaticMethod.place() is static, so a proxy cannot intercept"),
                arguments(FinalMethod.class, "FinalMethod.place() is final, so a proxy cannot intercept"),
                arguments(FinalClass.class, "FinalClass.run() cannot be limited: the class FinalClass is final"),
                arguments(OwnSubtype.class, "has to wait.\nDeclare that it returns Flux."));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void stopsTheStartWhetherTheBeanIsEagerLazyOrAPrototype(Class<Object> bean, String message) {
        assertMistake(with(bean)).contains(message);
        assertMistake(with().withInitializer(context ->
                                context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                        .withUserConfiguration(bean))
                .contains(message);
        assertMistake(with().withBean(
                                "prototype",
                                bean,
                                () -> {
                                    throw new AssertionError("The check made the bean");
                                },
                                definition -> definition.setScope("prototype")))
                .contains(message);
    }

    static class BeyondItsInterface implements Runnable {
        @Override
        public void run() {}

        @ConcurrencyLimited("one")
        public void place() {}
    }

    @Test
    void interfaceProxyNeedsTheMethodInAnInterfaceButMayHaveAFinalClass() {
        String interfaceProxies = "spring.aop.proxy-target-class=false";
        assertMistake(with(BeyondItsInterface.class).withPropertyValues(interfaceProxies))
                .contains("BeyondItsInterface.place() is in none of the interfaces by which the bean is proxied");
        run(with(FinalClass.class).withPropertyValues(interfaceProxies), context -> {
            context.getBean(Runnable.class).run();
            assertThat(Apps.limiter(context, "one").stats().admitted()).isOne();
        });
    }

    @Test
    void proxyingSwitchedOffStopsOnlyAnApplicationThatNeedsIt() {
        assertMistake(with(BeyondItsInterface.class).withPropertyValues("spring.aop.auto=false"))
                .contains("place() would limit nothing, because proxying is switched off.", "spring.aop.auto=false");
        with().withPropertyValues("spring.aop.auto=false")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void contextWithoutAopIsNotBlamedOnASettingThatIsNotSet() {
        assertMistake(new ApplicationContextRunner()
                        .withConfiguration(AutoConfigurations.of(
                                ConcurrencyLimiterAutoConfiguration.class, LimiterAspectAutoConfiguration.class))
                        .withPropertyValues(Apps.SETTINGS)
                        .withUserConfiguration(BeyondItsInterface.class))
                .contains("AopAutoConfiguration", "@AutoConfigureConcurrencyLimiter")
                .doesNotContain("spring.aop.auto");
    }

    @Configuration(proxyBeanMethods = false)
    static class NeededEarly {
        @Bean
        static EarlyProcessor processor(BeyondItsInterface dependency) {
            return new EarlyProcessor();
        }
    }

    static class EarlyProcessor implements BeanPostProcessor, PriorityOrdered {
        @Override
        public int getOrder() {
            return 0;
        }
    }

    @Test
    void beanMadeBeforeProxiesExist() {
        assertMistake(with(NeededEarly.class).withBean("early", BeyondItsInterface.class, BeyondItsInterface::new))
                .contains("the bean 'early' is created before proxies can be.", "@Lazy");
    }

    public static class Observed {
        @ConcurrencyLimited("one")
        public Single<String> place() {
            return Single.just("a");
        }
    }

    @Test
    void reactiveTypeWithoutReactor() {
        assertMistake(with(Observed.class).withClassLoader(new FilteredClassLoader("reactor")))
                .contains("Observed.place() is asynchronous", "io.projectreactor:reactor-core");
    }

    interface Desk {
        @ConcurrencyLimited(name = "${desk:shut}", fallbackMethod = "later")
        String place();
    }

    @Configuration(proxyBeanMethods = false)
    static class KnownByInterface {
        @Bean
        @Lazy
        Desk complete() {
            return new CompleteDesk();
        }

        @Bean
        @Lazy
        Desk incomplete() {
            return () -> "live";
        }
    }

    static class CompleteDesk implements Desk {
        @Override
        public String place() {
            return "live";
        }

        String later() {
            return "later";
        }
    }

    @Test
    void lazyBeanKnownByItsInterfaceHasItsLimiterCheckedAtTheStartAndItsFallbackWhenMade() {
        assertMistake(with(KnownByInterface.class).withPropertyValues("desk=none"))
                .contains("Desk.place() names the limiter 'none'");
        run(with(KnownByInterface.class), context -> {
            assertThat(context.getBean("complete", Desk.class).place()).isEqualTo("later");
            assertThatThrownBy(() -> context.getBean("incomplete"))
                    .hasMessageContaining("names the fallback 'later', which does not exist");
        });
    }
}
