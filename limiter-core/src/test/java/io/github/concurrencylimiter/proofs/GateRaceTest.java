package io.github.concurrencylimiter.proofs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.fixtures.ChildJvm;
import io.github.concurrencylimiter.internal.gate.Gate;
import io.github.concurrencylimiter.internal.support.StackSpace;
import io.github.concurrencylimiter.testing.Effort;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee.MethodBuilder;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StringGen;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has Lincheck repeat each of the {@link Races} with other thread switches each time. */
class GateRaceTest {

    private static final String ALL = "all";

    /** A line for each run: the race's name, and a bracket for each start and end of a thread. */
    private static final String RUNS = "runs.txt";

    private static final String PASSED = "No schedule broke a rule.";

    /**
     * Lincheck also passes a race that it could not explore. A loop that it takes for a spin, even in the set-up, can
     * leave it with a single schedule.
     */
    private static final int LEAST_OVERLAPS = 15;

    @Test
    @Tag("stress")
    void noInterleavingBreaksARule(@TempDir Path folder) throws Exception {
        explore(Effort.of(60, 10_000), folder);
    }

    @Tag("slow")
    @Test
    void norDoesAnyOfManyMore(@TempDir Path folder) throws Exception {
        explore(400, folder);
    }

    /** In a JVM of its own, since Lincheck rewinds all the static state that it can reach, our shared threads' too. */
    private static void explore(int runsPerRace, Path folder) throws Exception {
        String races = System.getProperty("race", ALL);
        String output = ChildJvm.run(
                folder,
                Duration.ofMinutes(Effort.of(20, 240)),
                // Lincheck reads the JDK's lambdas.
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-Dlincheck.logLevel=ERROR",
                GateRaceTest.class.getName(),
                String.valueOf(runsPerRace),
                races);

        assertThat(output).contains(PASSED);
        List<String> runs = Files.readAllLines(folder.resolve(RUNS));
        for (Races race : racesNamed(races)) {
            assertThat(Collections.frequency(runs, race.name() + "(())"))
                    .as("runs of %s in which the threads overlapped", race)
                    .isGreaterThan(LEAST_OVERLAPS);
        }
    }

    /** One check for all, since each costs seconds of instrumentation. A failure names its race. */
    public static void main(String[] arguments) throws NoSuchMethodException, IOException {
        PrintStream console = System.out;
        System.setOut(new PrintStream(RUNS, StandardCharsets.UTF_8));
        ModelCheckingOptions options = new ModelCheckingOptions()
                .iterations(0)
                .invocationsPerIteration(Integer.parseInt(arguments[0]))
                // The first run also instruments the classes, which outlasts the default of 30 s on a busy machine.
                // Lincheck has only this name for the setting. A deadlock is still reported at once.
                .invocationTimeout$lincheck(Duration.ofMinutes(5).toMillis())
                .verifier(EpsilonVerifier.class)
                .minimizeFailedScenario(false)
                .addGuarantee(
                        forClasses(GateRaceTest.class.getName()).methods("note").ignore())
                // A switch inside these shows nothing new: they are immutable, or run only under the gate's lock.
                .addGuarantee(
                        inGate("Settings", "GateSpec", "KeyShare", "CallOptions", "Reserves", "Lane", "FixedLimit")
                                .allMethods()
                                .ignore())
                .addGuarantee(inGate("WaitQueue")
                        .methods("size", "next", "oldest", "remove", "addRunning", "refresh")
                        .ignore())
                // The JDK's striped counters pick their cells at random, which Lincheck could not repeat.
                .addGuarantee(inGate("Counters").allMethods().ignore())
                .addGuarantee(forClasses(Rejection.class.getName(), StackSpace.class.getName())
                        .allMethods()
                        .ignore());
        for (Races race : racesNamed(arguments[1])) {
            options.addCustomScenario(scenarioOf(race));
        }

        options.check(Stage.class);
        System.out.close();
        console.println(PASSED);
    }

    private static List<Races> racesNamed(String names) {
        return names.equals(ALL)
                ? List.of(Races.values())
                : Stream.of(names.split(",")).map(Races::valueOf).toList();
    }

    private static MethodBuilder inGate(String... classes) {
        return forClasses(Stream.of(classes)
                .map(name -> Gate.class.getPackageName() + "." + name)
                .toArray(String[]::new));
    }

    private static ExecutionScenario scenarioOf(Races race) throws NoSuchMethodException {
        return new ExecutionScenario(
                List.of(new Actor(Stage.class.getMethod("setUp", String.class), List.of(race.name()))),
                List.of(List.of(thread(0)), List.of(thread(1))),
                List.of(),
                new Actor(Stage.class.getMethod("check"), List.of()));
    }

    private static Actor thread(int index) throws NoSuchMethodException {
        return new Actor(Stage.class.getMethod("run", int.class), List.of(index));
    }

    /** Lincheck rewinds a counter, and spends its runs on thread switches inside other ways of writing a file. */
    static void note(String text) {
        System.out.print(text);
    }

    /** To Lincheck an operation's exception is only a result, so it is kept for the check. */
    public static final class Stage {
        private Racing race;
        private Throwable failure;

        @Operation
        public void setUp(@Param(gen = StringGen.class) String name) {
            note("\n");
            note(name);
            race = Races.valueOf(name).setUp.get();
        }

        @Operation
        public void run(@Param(gen = IntGen.class) int index) {
            note("(");
            try {
                race.threads.get(index).run();
            } catch (RuntimeException | AssertionError thrown) {
                failure = thrown;
            }
            note(")");
        }

        @Validate
        public void check() {
            if (failure != null) {
                throw new AssertionError(failure);
            }
            race.check.run();
        }
    }
}
