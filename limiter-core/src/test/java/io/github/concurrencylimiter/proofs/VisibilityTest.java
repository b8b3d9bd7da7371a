package io.github.concurrencylimiter.proofs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.testing.Effort;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs jcstress on {@link Visibility}. */
@Tag("stress")
class VisibilityTest {

    @Test
    void whatOneHolderWroteIsVisibleToTheNext(@TempDir Path folder) throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "jcstress needs a core for each actor");
        // One fork for each case, or one for each pairing of the interpreter and the compilers.
        String effort = Effort.of("-sc false -iters 1 -time 300", "-sc true -iters 2 -time 500");
        String command = "org.openjdk.jcstress.Main -v -c 2 -f 1 -fsm 1 -af NONE -pth false -jvmArgs -XX:+UseSerialGC ";

        String report = ChildJvm.run(folder, Duration.ofMinutes(20), (command + effort).split(" "));

        // It also exits without an error when it has run nothing.
        assertThat(report).containsPattern("\\[OK] \\S+WithoutTheLock").containsPattern("\\[OK] \\S+ThroughTheQueue");
    }
}
