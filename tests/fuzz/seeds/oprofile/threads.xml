<?xml version="1.0" ?>
<profile schemaversion="3.1" title="opreport -X --details --debug-info">
<setup>
<eventsetup id="0" eventname="CYCLES" unitmask="0" setupcount="100000"/>
<eventsetup id="1" eventname="MISSES" unitmask="1" setupcount="6000"/>
</setup>
<classes><class name="c0" event="0"/><class name="c1" event="1"/></classes>
<process pid="40" name="/opt/app"><count class="c0">12</count><count class="c1">2</count>
<thread tid="40"><count class="c0">7</count><count class="c1">2</count>
<module name="/opt/app"><count class="c0">7</count><count class="c1">2</count>
<symbol idref="0" detaillo="0" detailhi="2"><count class="c0">7</count><count class="c1">2</count></symbol>
</module></thread>
<thread tid="41"><count class="c0">5</count>
<module name="/opt/app"><count class="c0">1</count>
<symbol idref="0" detaillo="3" detailhi="3"><count class="c0">1</count></symbol></module>
<module name="/no-vmlinux"><count class="c0">4</count></module>
</thread></process>
<symboltable><symboldata id="0" name="Set&lt;int&gt;::add(int)" file="/src/set.cc" line="10" startingaddr="00401000"/></symboltable>
<detailtable><symboldetails id="0">
<detaildata id="0" vmaoffset="00401004" line="11"><count class="c0">4</count></detaildata>
<detaildata id="1" vmaoffset="00401004" line="11"><count class="c1">2</count></detaildata>
<detaildata id="2" vmaoffset="00401010" file="/src/hash.h" line="3"><count class="c0">3</count></detaildata>
<detaildata id="3" vmaoffset="00401020" line="12"><count class="c0">1</count></detaildata>
</symboldetails></detailtable>
<bytestable><bytes id="0">55C3</bytes></bytestable>
</profile>
