package io.github.concurrencylimiter.spring.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class StartupMistakesTest {

    record Check(StartupMistakes mistakes) implements SmartInitializingSingleton {
        @Override
        public void afterSingletonsInstantiated() {
            mistakes.refuseIfStrict("A is wrong.", "Mend A.");
            mistakes.refuseIfStrict("B is wrong.", "Mend B.");
            mistakes.refuseIfStrict("A is wrong.", "Mend A.");
        }
    }

    private final ApplicationContextRunner strict = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(ConcurrencyLimiterAutoConfiguration.class));
    private final ApplicationContextRunner lenient = strict.withPropertyValues("concurrency-limiter.strict=false");

    @Test
    void withoutStrictEachFindingIsLoggedOnceAndTheApplicationStarts(CapturedOutput output) {
        lenient.withBean(Check.class).run(context -> assertThat(context).hasNotFailed());

        assertThat(output.getAll()).containsOnlyOnce("A is wrong. Mend A.").containsOnlyOnce("B is wrong. Mend B.");
    }

    @Test
    void strictStopsEvenALazyStartAndShowsEveryMistake() {
        strict.withBean(LazyInitializationBeanFactoryPostProcessor.class)
                .withBean(Check.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(LimiterSetupException.class)
                        .hasMessageContainingAll(
                                "A is wrong.", "B is wrong.", "Mend B.", "concurrency-limiter.strict"));
    }

    @Test
    void certainMistakeStopsTheStartEvenWithoutStrict() {
        lenient.withBean(CertainCheck.class)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessage("D is wrong.\nMend D."));
    }

    @Test
    void mistakeFoundAfterTheStartIsThrownAtOnceAndDoesNotStopARestart() {
        strict.run(context -> {
            StartupMistakes mistakes = context.getBean(StartupMistakes.class);
            assertThatThrownBy(() -> mistakes.refuseIfStrict("C is wrong.", "Mend C."))
                    .hasMessageContainingAll("C is wrong.", "Mend C.");
            context.stop();
            context.start();
        });
    }

    record CertainCheck(StartupMistakes mistakes) implements SmartInitializingSingleton {
        @Override
        public void afterSingletonsInstantiated() {
            mistakes.refuse("D is wrong.", "Mend D.");
        }
    }
}
