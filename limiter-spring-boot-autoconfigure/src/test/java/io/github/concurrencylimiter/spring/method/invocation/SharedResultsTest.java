package io.github.concurrencylimiter.spring.method.invocation;

import static io.github.concurrencylimiter.spring.method.Apps.run;
import static io.github.concurrencylimiter.spring.method.Apps.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.method.invocation.NestedCallsTest.Kind;
import io.github.concurrencylimiter.spring.method.invocation.NestedCallsTest.Kinds;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** One caller completes what another's limited method has returned, and so runs that one's next step. */
class SharedResultsTest {

    private static final CallContext ACME =
            CallContext.empty().withTenant("acme").withPriority(Priority.HIGH);

    @ParameterizedTest
    @CsvSource({"FUTURE, true", "FUTURE, false", "MONO, true", "MONO, false", "FLUX, true", "FLUX, false"})
    void nextStepDoesNotInheritFromWhoeverCompletesTheResult(Kind kind, boolean succeeds) {
        run(with(Kinds.class), context -> {
            Sinks.One<String> shared = Sinks.one();
            CompletableFuture<CallContext> seen = kind.call(context.getBean(Kinds.class), shared.asMono())
                    .onErrorComplete()
                    .then(Mono.fromSupplier(CallContext::current))
                    .toFuture();

            ACME.run(() -> {
                (succeeds ? shared.tryEmitValue("token") : shared.tryEmitError(new IllegalStateException())).orThrow();
                assertThat(CallContext.current()).isEqualTo(ACME);
            });

            assertThat(seen).isCompletedWithValue(CallContext.empty());
        });
    }
}
