package io.github.concurrencylimiter;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.implement;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.concurrencylimiter.internal.gate.LimitRule;
import io.github.concurrencylimiter.internal.gate.PermitSource;
import org.junit.jupiter.api.Test;

/** Holds the arrows of docs/architecture.md. */
class CoreArchitectureTest {

    private static final String ROOT = "io.github.concurrencylimiter";
    private static final String GATE = ROOT + ".internal.gate";
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/fixtures/"))
            .importPackages(ROOT);

    @Test
    void packagesUseOnlyThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("executor")
                .definedBy("..internal.executor")
                .layer("call")
                .definedBy("..internal.call")
                .layer("gate")
                .definedBy("..internal.gate")
                .layer("adaptive")
                .definedBy("..internal.adaptive")
                .layer("support")
                .definedBy("..internal.support")
                .layer("spi")
                .definedBy("..spi")
                .whereLayer("executor")
                .mayOnlyAccessLayers("call", "gate", "support")
                .whereLayer("call")
                .mayOnlyAccessLayers("gate", "support")
                .whereLayer("gate")
                .mayOnlyAccessLayers("spi", "support")
                .whereLayer("adaptive")
                .mayOnlyAccessLayers("gate")
                .whereLayer("support")
                .mayNotAccessAnyLayer()
                .whereLayer("spi")
                .mayNotAccessAnyLayer()
                .check(CORE);
        slices().matching("..internal.(*)").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void adaptiveLimitKnowsOnlyTheLimitRule() {
        noClasses()
                .that()
                .resideInAPackage("..adaptive")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.internal\\.gate\\.(?!LimitRule).*")
                .check(CORE);
    }

    @Test
    void nothingInternalUsesABuilderAndTheLowestPackagesUseNoPublicType() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(ROOT + "\\..*Builder")
                .check(CORE);
        noClasses()
                .that()
                .resideInAnyPackage("..support", "..spi", "..adaptive")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(ROOT)
                .check(CORE);
    }

    @Test
    void gateAndItsRulesKnowTheirSeamsAndNotWhatIsBehindThem() {
        noClasses()
                .that(belongTo(name(GATE + ".Gate").or(name(GATE + ".Admissions"))))
                .should()
                .dependOnClassesThat(resideInAPackage("..spi")
                        .or(belongTo(implement(PermitSource.class)))
                        .or(belongTo(implement(LimitRule.class)))
                        .or(belongTo(name(GATE + ".TaskGate"))))
                .check(CORE);
    }
}
