package io.github.concurrencylimiter.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** No other class path has every published module. */
class ModuleBoundariesTest {

    private static final String CORE = "io.github.concurrencylimiter";

    private static final JavaClasses PUBLISHED = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(CORE);

    /** A public way to reject every call would be a name that no application should use. */
    @Test
    void theOnlyUseOfTheCoresInternalsIsToSaturateALimiterInATest() {
        assertThat(PUBLISHED.stream()
                        .filter(type -> !type.getPackageName().equals(CORE) && !isInternal(type))
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> isInternal(use.getTargetClass()))
                        .map(use -> use.getOriginClass().getSimpleName() + " uses "
                                + use.getTargetClass().getSimpleName()))
                .containsOnly("Saturated uses Saturating");
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(CORE + ".internal");
    }
}
