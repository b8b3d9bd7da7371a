package io.github.concurrencylimiter.spring.method.fallback;

import static io.github.concurrencylimiter.spring.method.Apps.get;
import static io.github.concurrencylimiter.spring.method.Apps.limiter;
import static io.github.concurrencylimiter.spring.method.Apps.onNewThread;
import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Fallbacks are called by reflection.
class FallbackTest {

    static class Ancestor {
        private final StringBuilder field = new StringBuilder("real field");

        private String inherited() {
            return field.toString();
        }
    }

    static class Service extends Ancestor {
        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public String call(int number) {
            return "live";
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public String call(long number) {
            return "live";
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "busy")
        public String call(String... texts) {
            return "live";
        }

        String busy(int number, Throwable cause) {
            return "parameters and exception";
        }

        String busy(int number, Rejection rejection) {
            return number + " " + rejection.reason();
        }

        String busy(int number) {
            return "parameters of int";
        }

        String busy(long number) {
            return "parameters " + number;
        }

        String busy(Exception cause) {
            return "wider exception";
        }

        String busy(CallRejectedException cause) {
            return "cause " + cause.rejection().limiterName();
        }

        String busy() {
            return "none";
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "inherited")
        public String privately() {
            return "live";
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "overloaded")
        public int overloaded(int number) {
            return number;
        }

        static int overloaded() {
            return -1;
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "anything")
        public String running(Callable<String> work) throws Exception {
            return work.call();
        }

        String anything(Throwable cause) {
            return "fallback";
        }

        @ConcurrencyLimited(name = "shut", fallbackMethod = "fail")
        public void read(FileNotFoundException failure) throws IOException {}

        private void fail(FileNotFoundException failure) throws FileNotFoundException {
            throw failure;
        }

        @ConcurrencyLimited(name = "one", fallbackMethod = "counts")
        public int count(ConcurrencyLimiter limiter) {
            return -1;
        }

        int counts(ConcurrencyLimiter limiter) {
            return limiter.stats().running() + limiter.stats().waiting();
        }
    }

    @Test
    void firstParameterListThatExistsIsUsed() {
        run(with(Service.class), context -> {
            Service service = context.getBean(Service.class);
            assertThat(service.call(1)).isEqualTo("1 FULL");
            assertThat(service.call(2L)).isEqualTo("parameters 2");
            assertThat(service.call("a", "b")).isEqualTo("cause shut");
            assertThat(service.overloaded(1)).isEqualTo(-1);
        });
    }

    @Test
    void throwableFallbackDoesNotCatchTheMethodsExceptionOrAnInnerRejection() {
        run(with(Service.class), context -> {
            Service service = context.getBean(Service.class);
            IOException business = new IOException();
            assertThatThrownBy(() -> service.running(() -> {
                        throw business;
                    }))
                    .isSameAs(business);
            assertThatThrownBy(
                            () -> service.running(() -> limiter(context, "shut").call(() -> "inner")))
                    .isInstanceOf(CallRejectedException.class);
        });
    }

    @Test
    void privateFallbackServesFiftyThreadsAtOnceFromTheRealBean() {
        run(with(Service.class), context -> {
            Service service = context.getBean(Service.class);
            CyclicBarrier together = new CyclicBarrier(50);
            List<CompletableFuture<String>> calls = Stream.generate(() -> onNewThread(() -> {
                        together.await();
                        return service.privately();
                    }))
                    .limit(50)
                    .toList();
            for (Future<String> call : calls) {
                assertThat(get(call)).isEqualTo("real field");
            }
        });
    }

    @Test
    void privateFallbackSeesTheRealFieldsOfABeanThatWasAlreadyAProxy() {
        run(
                with().withBean(Service.class, () -> (Service) new ProxyFactory(new Service()).getProxy()),
                context ->
                        assertThat(context.getBean(Service.class).privately()).isEqualTo("real field"));
    }

    @Test
    void fallbacksCheckedExceptionReachesTheCallerUnwrapped() {
        run(with(Service.class), context -> {
            FileNotFoundException failure = new FileNotFoundException();
            assertThatThrownBy(() -> context.getBean(Service.class).read(failure))
                    .isSameAs(failure);
        });
    }

    @Test
    void fallbackHoldsNoPermitAndNoPlace() {
        run(with(Service.class), context -> {
            ConcurrencyLimiter limiter = limiter(context, "one");
            try (Permit held = limiter.acquire()) {
                assertThat(context.getBean(Service.class).count(limiter)).isOne();
            }
        });
    }
}
