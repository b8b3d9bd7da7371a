package io.github.concurrencylimiter.spring.method.check;

import static io.github.concurrencylimiter.spring.method.Apps.assertMistake;
import static io.github.concurrencylimiter.spring.method.Apps.pointcut;
import static io.github.concurrencylimiter.spring.method.Apps.warningsOf;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;

/** Work that is handed over, so that nobody would hear of its rejection, or that would not be handed over at all. */
@SuppressWarnings("UnusedMethod")
class LostWorkTest {

    @EnableAsync
    static class Asynchronous {}

    static class Mailer {
        @Async
        @ConcurrencyLimited("one")
        public void send() {}
    }

    static class Listener {
        @TransactionalEventListener
        @ConcurrencyLimited("one")
        public void placed(String order) {}
    }

    static class Selected {
        @Async
        public void send() {}
    }

    @Test
    void rejectionThatNobodyWouldHearOfStopsEvenALenientStart() {
        String lenient = "concurrency-limiter.strict=false";

        assertMistake(with(Asynchronous.class, Mailer.class).withPropertyValues(lenient))
                .contains("Mailer.send() is @Async", "fallbackMethod", "concurrency-limiter.executors");
        assertMistake(with(Listener.class).withPropertyValues(lenient))
                .contains("Listener.placed(String) is a @TransactionalEventListener", "fallbackMethod");
        assertMistake(pointcut(with(Asynchronous.class, Selected.class), 0, "execution(* *..Selected.*())", "one"))
                .contains("Selected.send() is @Async", "out of the pointcut");
    }

    static class Heard {
        @Async
        @ConcurrencyLimited(name = "one", fallbackMethod = "keep")
        public void send() {}

        @Async
        @ConcurrencyLimited("one")
        public CompletableFuture<Void> sendAndTell() {
            return completedFuture(null);
        }

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        @ConcurrencyLimited("one")
        public void placing(String order) {}

        void keep() {}
    }

    @Test
    void rejectionThatAFallbackOrTheCallerHearsOfIsNoMistake() {
        assertThat(warningsOf(with(Asynchronous.class, Heard.class))).isEmpty();
        assertThat(warningsOf(with(Mailer.class))).as("@Async is off").isEmpty();
    }

    static class OnOurExecutor {
        @Async("mail")
        public void send() {}
    }

    @Async("${executor:mail}")
    static class WhollyOnOurExecutor {
        public void send() {}
    }

    @ParameterizedTest
    @ValueSource(classes = {OnOurExecutor.class, WhollyOnOurExecutor.class})
    void executorThatAsyncNamesNeedsEnableAsync(Class<?> bean) {
        ApplicationContextRunner mail = with(bean)
                .withConfiguration(AutoConfigurations.of(LimiterExecutorsAutoConfiguration.class))
                .withPropertyValues("concurrency-limiter.executors.mail.max-concurrent=1");

        assertMistake(mail).contains(bean.getSimpleName() + ".send()", "'mail'", "@EnableAsync");
        assertThat(warningsOf(mail.withUserConfiguration(Asynchronous.class))).isEmpty();
        assertThat(warningsOf(with(bean))).as("not our executor").isEmpty();
    }
}
