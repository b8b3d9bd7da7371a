package io.github.concurrencylimiter.internal.adaptive;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefusalLimitTest {

    private final RefusalLimit rule = new RefusalLimit(2, 100);
    private long now;

    @Test
    void thirdRefusalCutsToBelowTheLowestConcurrencyThatWasRefused() {
        refuse(8);
        refuse(6);
        assertThat(rule.limit()).isEqualTo(100);

        refuse(7);
        assertThat(rule.limit()).isEqualTo(5);
    }

    @Test
    void trickleOfRefusalsIsTolerated() {
        for (int round = 0; round < 100; round++) {
            refuse(50);
            accept(20, 50);
            assertThat(rule.limit()).isEqualTo(100);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void shareThatIsRefusedEvenAtTheFloorIsToleratedOnlyWhileItLasts(int floor) {
        RefusalLimit floored = new RefusalLimit(floor, 100);
        for (int call = 0; call < 5000; call++) {
            if (call % 5 == 0) {
                floored.onRefused(now, ++now, floored.limit());
            } else {
                floored.onAccepted(floored.limit());
            }
        }
        assertThat(floored.limit()).isEqualTo(100);

        for (int call = 0; call < 1000; call++) {
            floored.onAccepted(50);
        }
        for (int call = 0; call < 3; call++) {
            floored.onRefused(now, ++now, 6);
        }
        assertThat(floored.limit()).isEqualTo(5);
    }

    @Test
    void refusalsOfCallsThatWereAlreadyUnderWayCutOnlyOnce() {
        for (int call = 0; call < 50; call++) {
            rule.onRefused(0, ++now, 60 - call);
        }

        assertThat(rule.limit()).isEqualTo(57);
    }

    @Test
    void limitRecoversQuicklyFromAnOutageButNeverPassesItsBounds() {
        for (int call = 0; call < 100; call++) {
            refuse(rule.limit());
        }
        assertThat(rule.limit()).isEqualTo(2);

        for (int call = 0; call < 250; call++) {
            rule.onAccepted(rule.limit());
        }
        assertThat(rule.limit()).isEqualTo(100);
    }

    @Test
    void limitThatIsNotUsedDoesNotRise() {
        cutTo(5);
        accept(1000, 4);

        assertThat(rule.limit()).isEqualTo(5);
    }

    @Test
    void failedTrialIsNotRepeatedSoon() {
        cutTo(5);
        accept(20, 5);
        assertThat(rule.limit()).isEqualTo(6);

        cutTo(5);
        accept(199, 5);
        assertThat(rule.limit()).isEqualTo(5);
    }

    @Test
    void onlyALimitAtTheCeilingFollowsItUp() {
        rule.setMax(Integer.MAX_VALUE);
        assertThat(rule.limit()).isEqualTo(Integer.MAX_VALUE);

        rule.setMax(50);
        cutTo(5);
        rule.setMax(200);
        assertThat(rule.limit()).isEqualTo(5);
    }

    private void cutTo(int limit) {
        for (int call = 0; call < 3; call++) {
            refuse(limit + 1);
        }
    }

    private void refuse(int running) {
        rule.onRefused(now, ++now, running);
    }

    private void accept(int calls, int running) {
        for (int call = 0; call < calls; call++) {
            rule.onAccepted(running);
        }
    }
}
